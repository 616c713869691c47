"""The words that shape a question without saying what it is about, for each language that has a stemmer."""

import re
from collections.abc import Iterable
from functools import cache

# Before the bar are the words that can open a question. After it are articles, pronouns, auxiliaries and particles.
_WORDS = {
    "ar": """ما ماذا من متى أين اين كيف لماذا كم هل أي | إلى الى أن ان أنا أو او التي الذي ذلك على عن في قد كان
        كانت لا لي مع هذا هذه هو هي و يجب يمكن يمكنني""",
    "da": """hvad hvem hvor hvordan hvorfor hvornår hvilken hvilket hvilke kan skal må | af at blev blive bliver de dem
        den denne der deres det dette din du eller en er et for fra han har havde hun i ikke jeg man mange med meget men
        mig min mine mit og om på sig sin som til var ved vi vil være""",
    "de": """was wer wen wem wessen wie wo wann warum wieso weshalb welche welcher welches welchem welchen wofür womit
        woher wohin wodurch worauf woraus worin wovon wozu kann darf muss soll gibt | aber als am an auch auf aus bei
        beim bin bis das dass dem den der des die diese diesem diesen dieser dieses du durch ein eine einem einen einer
        eines er es für haben habe hat hatte hatten ich ihr ihre ihrem ihren ihrer im in ist können man mein meine
        meinem meinen meiner mich mir mit nach nicht noch ob oder sein seine seinem seinen seiner sich sie sind so über
        um und uns viel viele vom von vor war waren wenn werden wir wird wurde wurden zu zum zur""",
    "el": """τι ποιος ποια ποιο ποιοι ποιες πού πότε πώς πως γιατί πόσο πόσα πόσοι πόσες μπορώ πρέπει | από για δεν ένα
        ένας έχει έχω η ή ήταν είναι θα και με μια μου να ο οι που σε στα στη στην στο στον τα τη την της τις το τον του
        τους των""",
    "en": """what who whom whose how where when why which can could should does do did are what's where's who's how's |
        a about am an and any as at be been being but by can't doesn't don't for from had has have he her his i i'm i've
        if in into is isn't it it's its many may me might much must my not of on or our she so some than that the their
        them then there these they this those to was we were will with won't would you your""",
    "es": """qué que quién quiénes quien cómo como dónde donde cuándo cuando cuál cuáles cual cuánto cuánta cuántos
        cuántas por puedo puede debo | a al con de del el ella ellos en era es esa ese esta está están este esto fue
        fueron ha han hay la las le les lo los me mi mis no o para pero se ser si son su sus tengo tiene un una unas
        unos y yo""",
    "fi": """mikä mitä mitkä minkä missä mistä mihin milloin miksi miten kuinka kuka ketkä kenen voinko voiko onko | ei
        en että he hän ja jos joka jotka kanssa kuin me minä minulla minun monta mutta ne nämä olen oli olivat olla on
        ovat paljon se sen sinä tai te tämä voi voin""",
    "fr": """que quoi qui comment où quand pourquoi quel quelle quels quelles combien lequel laquelle qu'est-ce est-ce
        puis-je peut-on dois-je faut-il | a a-t-il a-t-elle à au aux avec ce ces cet cette c'est dans de des du elle en
        est est-elle est-il et été était être il ils j'ai je la le les leur ma mais me mes mon ne nous on ont ou par pas
        peut peux pour sa se ses si son sont sur un une vous y""",
    "hu": """mi mit mik milyen melyik mely ki kit kik hol hová honnan mikor miért hogyan hány mennyi | a az azt be de
        egy el én és ez ezt fel ha hogy is kell lehet meg mint nem nekem ő ők te tudok tudom vagy van vannak volt""",
    "it": """che cosa cos'è chi come dove dov'è quando perché quale quali qual quanto quanta quanti quante posso devo |
        a ad agli ai al alla alle con c'è da dal dalla degli dei del della delle di e è era gli ha hanno ho i il in io
        la le lo ma mi mia mie miei mio nei nel nella non o per può questa questo se si sono su sua sul sulla suo un una
        uno""",
    "nl": """wat wie hoe waar wanneer waarom welk welke hoeveel waarmee waarvoor kan mag moet | aan als bij dat de deze
        die dit door een en er had heb hebben heeft het hij hun ik in is je kun kunnen maar me met mij mijn naar niet of
        om op over te tot u uit uw van voor was we werd wij worden wordt ze zich zij zijn""",
    "no": """hva hvem hvor hvordan hvorfor når hvilken hvilket hvilke kan skal må | å at av ble bli blir de dem den
        denne der det dette din du eller en er et for fra hadde han har hun i ikke jeg man mange med meg men min mine
        mitt mye og om på seg sin som til var ved vi vil være""",
    "pt": """que quê quem como onde quando porque porquê por qual quais quanto quanta quantos quantas posso devo o | a à
        ao aos as com da das de do dos e é ela ele em era essa esse esta está este eu foi foram há isso mas me meu meus
        minha na não nas no nos os ou para pela pelo pode são se ser seu sua tem um uma""",
    "ro": """ce cine cum unde când care cât câtă câți câte câţi pot de | a ai al ale am ar are au ca că cel cu dacă dar
        din e ea ei el era este eu fi fost în îmi la le lui mă mea meu nu o pe pentru poate prin sa să sau se și şi sunt
        un unei unui""",
    "ru": """что чего чем чему кто кого кому кем как где куда откуда когда почему зачем сколько какой какая какое какие
        какого каком какому какую каких каким какими каков какова каково каковы чей можно | а бы был была были было быть
        в во вы для до его ее её если есть же за и из или им их к ко ли меня мне мной мой мои моя могу может мы на не но
        о об он она они оно от по при с со так такое то у это этот эта эти я""",
    "sv": """vad vem var vart hur varför när vilken vilket vilka kan ska får måste | att av blev bli blir de dem den
        denna det detta din du där eller en ett finns från för hade han har hon i inte jag man med men mig min mina mitt
        mycket många och om på sig sin som till vara vi vid vill är""",
    "ta": """என்ன எப்படி எங்கே எப்போது ஏன் யார் எது எந்த எவ்வளவு எத்தனை | அது அந்த அல்லது இது இந்த என் என்று ஒரு நான்
        மற்றும் வேண்டும்""",
    "tr": """ne neden nedir neler nelerdir nasıl nerede nereden nereye niçin niye kim kimdir kimin hangi hangisi kaç |
        ama ben benim bir biz bu da daha de gibi için ile ise kadar ki mı mi mu mü mıyım miyim o olan olarak sen siz şu
        var ve veya ya zaman""",
}
# Chinese and Japanese have no spaces, so their words are patterns. Japanese writes its grammar in hiragana.
UNSPACED_QUESTION = re.compile(
    "[为為]什[么麼]|什[么麼](?:时候|時候)?|怎[么麼][样樣办辦]?|怎[样樣]|如何|多少|是否|哪[里裡儿个個些一种種位]?|何[时時]|[谁誰吗嗎呢]"
    "|ですか|ますか|どう(?:やって|すれば|して)|なぜ|どこ[でにへ]?|いつ|どの(?:よう[にな])?|どんな|とは$"
)
UNSPACED_FUNCTION = re.compile(
    f"{UNSPACED_QUESTION.pattern}|(?<!目)的|[是了]|(?<=[\u30a0-\u9fff])[のはがをにでとへも](?=[\u30a0-\u9fff]|$)"
)


def function_words(languages: Iterable[str]) -> set[str]:
    """In lower case. The question words are among them."""
    return {word for language in languages for part in _lists(language) for word in part}


def question_words(languages: Iterable[str]) -> set[str]:
    return {word for language in languages for word in _lists(language)[0]}


@cache
def _lists(language: str) -> list[list[str]]:
    return [part.split() for part in _WORDS.get(language, "").split("|")]
