//! `lint` on Python source.

use crate::support::Sandbox;

const SERVER: &str = r#"from typing import Annotated, Literal, Optional
from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel, Field

open("ran", "w")

class Filter(BaseModel):
    tag: str

def build():
    shop = FastMCP("shop")

    @shop.tool
    async def get_store(store_id: str, user_id: int | None = None, access_token: Context = None):
        """Returns a store. Use when the user says "where is it?"

        Args:
            store_id: The store, which
                comes from list_stores
        """

    @shop.tool(name="list_stores", description=load(), annotations={"readOnlyHint": True})
    def stores(
        where: Optional[Filter],
        limit: Annotated[int, Field(ge=1)] = 0,
        size: Literal["s", "m"] = "l",
    ): ...

    @shop.tool(annotations=ToolAnnotations(idempotentHint=True))
    def pay_bill(bill_id: str = Field(description="The bill")):
        """支付账单。当用户说“买单”时使用，余额不足会失败。"""

    @other.decorator
    def helper(api_key): ...
"#;

#[test]
fn findings_point_at_source_lines_and_nothing_is_run() {
    let sandbox = Sandbox::new();
    let report = sandbox
        .write("server.py", SERVER)
        .run("lint server.py --json")
        .exits(1)
        .json();
    let serious = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["level"] != "info");
    let found: Vec<String> = serious
        .map(|it| format!("{} {} {}", it["rule"], it["toolName"], it["line"]).replace('"', ""))
        .collect();
    let expected = [
        "C9 pay_bill 30",
        "invalid-default list_stores 25",
        "invalid-default list_stores 26",
        "not-static list_stores 22",
        "C3 list_stores 24",
        "C4 get_store 14",
        "C4 pay_bill 30",
    ];
    assert_eq!(found, expected);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn source_without_tools_or_with_bad_syntax_is_an_error() {
    let lint = |source: &str| {
        Sandbox::new()
            .write("server.py", source)
            .run("lint server.py")
            .exits(2)
    };
    lint("'''@mcp.tool()'''\n# @mcp.tool\ndef f(): ...").says("defines no tools");
    lint("x = 1\ndef f(:").says("server.py:2: is not valid Python");
    lint(&format!(
        "x = {}1{}",
        "(".repeat(200_000),
        ")".repeat(200_000)
    ))
    .says("server.py");
    lint(&format!("x = 1{}", "+1".repeat(400_000))).says("server.py");
}
