"""Where a secret must never show."""


def assert_unseen(project, result, *secrets):
    state = b"".join(file.read_bytes() for file in project.state.rglob("*") if file.is_file())
    for secret in secrets:
        assert secret not in result.stdout + result.stderr
        assert secret.encode() not in state
