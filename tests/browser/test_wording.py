import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]
UNUSED = """async (messages) => {
  const { REWORDINGS } = await import("/static/ui/wording.js");
  const isUsed = ([from]) => messages.some((message) => message.replace(from, "") !== message);
  return REWORDINGS.filter((rule) => !isUsed(rule)).map(([from]) => String(from));
}"""


def strings_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.JoinedStr):
            yield "".join(
                part.value if isinstance(part, ast.Constant) else "X" for part in node.values
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_every_message_that_the_page_rewords_is_still_the_services(visit):
    sources = [path for root in ("services", "shared") for path in (ROOT / root).rglob("*.py")]
    messages = [string for path in sources for string in strings_of(path)]
    assert visit().evaluate(UNUSED, messages) == []
