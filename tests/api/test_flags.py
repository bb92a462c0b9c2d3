"""flags() gives what the command does."""

import pytest

from tests.support import command, process


@pytest.mark.parametrize(("keywords", "options"), [("", []), (", rpath=False", ["--no-rpath"])])
def test_it_agrees_with_the_command(keywords, options, tmp_path):
    site = command.two_majors(tmp_path / "a site")
    printed = command.Command(tmp_path, [site]).json("flags", "--cuda", "12", "cublas", *options)
    code = f"flags = cpf.flags('cublas', cuda=12{keywords}); result = flags.cflags, flags.libs"
    assert process.run(code, path=[site]) == [printed["cflags"], printed["libs"]]
    assert f"-I{site}/nvidia/cublas/include" in printed["cflags"]


def test_it_fails_as_a_search_does():
    code = """
        result = []
        for names in (["cublas"], ["cubals"], []):
            try:
                cpf.flags(*names)
            except Exception as error:
                result.append(type(error).__name__)
    """
    assert process.run(code) == ["NotFoundError", "UnknownNameError", "TypeError"]
