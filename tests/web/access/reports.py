from tests.web.access import BLOCK, EDITORS, EVERYONE, MEMBERS, P, R, Rule
from tests.web.cast import TEXT

FILE = "/attachments/<path:name>"


def prepare(world):
    world.ids |= {"link": world.owner.new_link()["id"], "cell": 0, "name": "my.cnf"}


def rules(readers):
    pages = ["", "/article", BLOCK, f"{BLOCK}/figure", f"{BLOCK}/rows", f"{BLOCK}/cells/<id:cell>", FILE]
    return [
        *(rule for suffix in pages for rule in readers.reading(suffix)),
        *readers.reading(f"{BLOCK}/panel", ids={"block": "bars"}),
        Rule("GET", "api/v1/blocks.schema.json", EVERYONE),
        Rule("GET", f"api/v1/{P}/reports", readers.of_pages),
        *(Rule("GET", f"api/v1/{R}{suffix}", readers.of_api) for suffix in ("", BLOCK, FILE)),
        Rule("GET", f"api/v1/{R}{BLOCK}/drill", readers.of_api, query="cell=test=scan,of=new"),
        *(Rule("GET", f"api/v1/{R}{suffix}", MEMBERS) for suffix in ("/source", "/attachments")),
        Rule("PUT", f"api/v1/{R}", EDITORS, TEXT),
        Rule("PATCH", f"api/v1/{R}", EDITORS),
        *(Rule("PUT", f"api/v1/{R}{FILE}", EDITORS, "text", query) for query in ("", "batch=b")),
        Rule("DELETE", f"api/v1/{R}{FILE}", EDITORS),
        *(Rule("POST", f"api/v1/{R}{suffix}", EDITORS) for suffix in ("/publish", "/links")),
        *(Rule("GET", f"api/v1/{R}{suffix}", EDITORS) for suffix in ("/links", "/people")),
        Rule("DELETE", f"api/v1/{R}/links/<id:link>", EDITORS),
        Rule("PUT", f"api/v1/{R}/people/<str:username>", EDITORS, {"role": "view"}),
        Rule("DELETE", f"api/v1/{R}/people/<str:username>", EDITORS),
        Rule("GET", f"{R}/share", EDITORS),
        *(Rule("POST", R + suffix, EDITORS) for suffix in ("/share", "/publish", "/links/<id:link>/revoke")),
        Rule("POST", f"{R}/links", EDITORS, {"role": "view"}),
        Rule("POST", f"{R}/people", EDITORS, {"user": "outsider", "role": "view"}),
    ]
