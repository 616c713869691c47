"""What a profile says about words."""

from dataclasses import dataclass

SynonymRule = tuple[tuple[str, ...], tuple[str, ...]]  # what is typed, and what is searched for in its place


@dataclass(frozen=True)
class Characters:
    """Exceptions to the rule that a word is a run of letters and digits."""

    joining: str = ""
    splitting: str = ""

    def replacements(self) -> dict[str, str]:
        """A joining character becomes letters and digits, so that any tokenizer keeps it in its word."""
        return {
            **dict.fromkeys(self.splitting, " "),
            **{character: f"0x{ord(character):x}" for character in self.joining},
        }


@dataclass(frozen=True)
class Vocabulary:
    """A profile's synonyms, stop words, word characters and default language."""

    synonyms: tuple[SynonymRule, ...] = ()
    stop_words: tuple[str, ...] = ()
    characters: Characters = Characters()
    default_language: str = "en"  # of documents whose language is unknown


PLAIN = Vocabulary()
