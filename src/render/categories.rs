//! What each category and each caution means.

use crate::model::explanation::Explanation;
use crate::model::topic::{Category, CautionKind, Topic};

pub fn explanation(topic: Topic) -> Explanation {
    match topic {
        Topic::Category(category) => of_category(category),
        Topic::Caution(caution) => of_caution(caution),
    }
}

fn explained(
    summary: &'static str,
    detail: &'static str,
    bad: &'static str,
    good: &'static str,
) -> Explanation {
    Explanation {
        summary,
        detail,
        bad,
        good,
    }
}

fn of_category(category: Category) -> Explanation {
    match category {
        Category::ToolAdded => explained(
            "A tool is new.",
            "Never breaking. Lint still checks that model providers accept the tool, since one that they reject fails every request.",
            r#"add "orders.export", a name that Anthropic and OpenAI reject"#,
            r#"add "export_orders""#,
        ),
        Category::ToolRemoved => explained(
            "A tool is gone.",
            "Always breaking: calls, allow-lists and prompts that name it stop working.",
            r#"delete "get_order""#,
            r#"keep "get_order" for a release, with a description that names its successor"#,
        ),
        Category::ToolRenamed => explained(
            "A tool has a new name.",
            "Always breaking. A removed and an added tool count as a rename when name, description and schema together score at least the rename threshold. The tool is still compared with its successor.",
            r#""get_issue" -> "issue_get""#,
            "serve both names for a release",
        ),
        Category::FieldAdded => explained(
            "An argument or result field is new.",
            "Breaking when the argument is required and has no default, or when the old schema let that key through with other values, as a typed map or a free-form object does.",
            r#"add "store_id" to "properties" and to "required""#,
            r#"add "store_id" as optional, or with a default"#,
        ),
        Category::FieldRemoved => explained(
            "An argument or result field is gone.",
            "Always breaking, even where the object stays open: the server no longer reads what callers send, or no longer returns what they read.",
            r#"delete "note" from "properties""#,
            r#"keep "note", and start its description with "Deprecated:""#,
        ),
        Category::FieldRenamed => explained(
            "An argument or result field has a new name.",
            "Always breaking. It is scored like a tool's rename, and the same type alone is never enough. The field is still compared with its successor.",
            r#""query" -> "q""#,
            r#"add "q" as optional, and keep accepting "query""#,
        ),
        Category::TypeChanged => explained(
            "A value may have other JSON types than before.",
            "Breaking when an argument loses a type or a result gains one. Null counts as a type.",
            r#""type": "string" -> "type": "integer""#,
            r#""type": "string" -> "type": ["string", "integer"]"#,
        ),
        Category::RequiredChanged => explained(
            "A field became required or optional.",
            "Breaking when an argument becomes required or a result field becomes optional. A required argument with a default counts as optional, so losing that default breaks too.",
            r#"add "size" to "required""#,
            r#"leave "size" optional, with a default"#,
        ),
        Category::ConstraintChanged => explained(
            "Other values of the same type are accepted.",
            "Covers bounds, enums, patterns, formats, union variants, conditions and extra keys. Breaking when an argument accepts less or a result may hold more.",
            r#""maximum": 100 -> "maximum": 50"#,
            r#""maximum": 100 -> "maximum": 200"#,
        ),
        Category::DefaultChanged => explained(
            "A default came, went or changed.",
            "A patch: every call is still accepted. Calls that leave the argument out may behave differently, so it is worth a line in the release notes.",
            r#""dry_run": "default": true -> false, without telling anyone"#,
            r#""limit": "default": 10 -> 20"#,
        ),
        Category::Deprecated => explained(
            "Something was marked as deprecated, or no longer is.",
            "It is the way to announce a removal: `deprecated` in a schema or in `_meta`, or a notice in the title or the description. Breaking only under `deprecation-days`, when the sunset is missing, too near or brought forward.",
            r#"remove "note" without warning"#,
            r#""description": "Deprecated: use comment. Removed on 2027-06-01.""#,
        ),
        Category::DescriptionChanged => explained(
            "Only words or metadata changed.",
            "A patch. It covers descriptions, titles, examples, icons and `_meta`. Models choose tools by these words, so `eval` can show that one matters.",
            r#""Finds orders by date or drink" -> "Search""#,
            r#""Search" -> "Finds orders by date or drink""#,
        ),
        Category::AnnotationChanged => explained(
            "A behaviour hint, the task support or the visibility changed.",
            "Breaking when a tool stops being read-only or idempotent, becomes destructive, rules out a way of calling it, or loses `model` or `app` from `_meta.ui.visibility`. Clients approve and retry calls by these hints. Absent hints have the specification's defaults.",
            r#""readOnlyHint": true -> false"#,
            "put the write in a tool of its own",
        ),
        Category::OutputSchemaChanged => explained(
            "The whole output schema came or went.",
            "Removing it is breaking, since consumers lose the structured result. Adding it is not, provided that the server then returns structured content.",
            r#"delete "outputSchema""#,
            r#"keep "outputSchema", and add fields to it"#,
        ),
        Category::BaselineUnreadable => explained(
            "The snapshot at the base cannot be read.",
            "Nothing could be compared, so it counts as a break. Acknowledge it to merge the repair.",
            "repair the snapshot and change tools in one pull request",
            "repair it alone, with the line *|baseline_unreadable|repairs the snapshot",
        ),
        Category::PromptAdded => explained(
            "A prompt is new.",
            "Never breaking.",
            r#"add "plan bed", which is hard to type as a command"#,
            r#"add "plan_bed""#,
        ),
        Category::PromptRemoved => explained(
            "A prompt is gone.",
            "Always breaking: slash commands and programs that ask for it get an error.",
            r#"delete "plan_bed""#,
            "keep it for a release, with a description that names its successor",
        ),
        Category::PromptRenamed => explained(
            "A prompt has a new name.",
            "Always breaking. It is scored like a tool's rename, and still compared with its successor.",
            r#""plan-bed" -> "plan_bed""#,
            "serve both names for a release",
        ),
        Category::PromptChanged => explained(
            "The arguments of a prompt changed.",
            "Breaking when an argument is gone, renamed or newly required. The witness holds the arguments of a `prompts/get` call.",
            r#"add {"name": "size", "required": true}"#,
            r#"add {"name": "size"}"#,
        ),
        Category::ResourceAdded => explained(
            "A resource or a resource template is new.",
            "Never breaking.",
            r#"add "garden://{bed", which does not parse"#,
            r#"add "garden://beds/{bed}""#,
        ),
        Category::ResourceRemoved => explained(
            "A resource or a resource template is gone.",
            "Breaking unless a resource or a template at the head still serves its URIs.",
            r#"delete "garden://zones""#,
            r#"replace it with the template "garden://{page}""#,
        ),
        Category::ResourceChanged => explained(
            "A resource has another MIME type, or a template matches other URIs.",
            "Breaking when the MIME type changed, or when a URI that the template matched is no longer served. That URI is the witness. Renaming a variable changes no URI, unless it is in the query.",
            r#""file:///{+path}" -> "file:///{path}""#,
            r#""users://{id}" -> "users://{user_id}""#,
        ),
        Category::AliasRemoved => explained(
            "A row of mcp-aliases.json was removed, leads elsewhere, or ends sooner.",
            "Clients keep old tool lists for days or months, and no list shows an alias. From the day of its `until`, a row may go without an acknowledgment.",
            "remove the row in the release after the rename",
            "give it an until, and remove it on that day",
        ),
        Category::ResultChanged => explained(
            "The recorded shape of a result lost a key, a type, its JSON or a kind of block.",
            "Always breaking. `probe --record` keeps these shapes in the snapshot, and a rehearsal compares those of calls that send no request. No schema promised them, and programs and prompts read them all the same.",
            r#"{"id": 7, "name": "latte"} -> {"id": 7, "title": "latte"}"#,
            "return both keys for a while",
        ),
        Category::CheckDropped => explained(
            "A probe, a recorded shape or a rule of `probe` no longer checks what it did.",
            "It could hide any break, so it takes an acknowledgment. It needs no new version, and is left out of release notes.",
            "delete the probe that fails, or give it `fails: true`",
            "repair the server, or say why the probe goes with `mcp-evolution ack`",
        ),
        Category::CallFails => explained(
            "In a rehearsal, a call that worked now fails.",
            "At the base it succeeded, or sent all its values to the API. Now the server dies or hangs, or the call fails before any request. The text of a runtime's exception counts as failing.",
            "client.drink(id), where the method is get_drink",
            "client.get_drink(id)",
        ),
        Category::ArgumentDropped => explained(
            "In a rehearsal, an argument's value no longer reaches the API.",
            "The tool still takes it, so callers believe that it has an effect. An alias without its hook shows in this way too.",
            r#"post("/orders", {drink})"#,
            r#"post("/orders", {drink, note})"#,
        ),
        Category::RefusalSwallowed => explained(
            "In a rehearsal, a tool reports success though the API refused.",
            "The base reported an error. The model now tells its user that the job is done.",
            r#"except ApiError: return "Cancelled""#,
            r#"except ApiError: raise ToolError("Not cancelled")"#,
        ),
        Category::CredentialExposed => explained(
            "In a rehearsal, a result newly holds the server's key.",
            "The model reads it, and so does whoever keeps the conversation.",
            r#"return {"request": request.headers}"#,
            r#"return {"status": response.status}"#,
        ),
        Category::ReadOnlyWrites => explained(
            "In a rehearsal, a read-only tool newly sends PUT, PATCH or DELETE.",
            "Clients run such a tool without asking.",
            "get_drink deletes a cached view",
            "leave the request out, or drop readOnlyHint",
        ),
        Category::OldDataFails => explained(
            "In a rehearsal, the server does not start on the files that the base left.",
            "It starts in an empty home folder, which no user who upgrades has.",
            r#"load(store)["orders"], where the file was a list"#,
            "read both forms, or migrate the file",
        ),
        Category::StartChanged => explained(
            "Starting the server takes something more, or one way to start it is gone.",
            "Each user's configuration repeats the start. It is a break if server.json gains a required argument or variable, or loses a transport. It is a caution if only the entry's command gains a word, or its env a variable.",
            "require the new variable TILL",
            "give TILL a default",
        ),
        Category::ServerChanged => explained(
            "The capabilities or the instructions of the server changed.",
            "Breaking when a capability is gone, since clients use what was declared. Instructions are a patch.",
            r#""resources": {"subscribe": true} -> "resources": {}"#,
            r#"add "completions": {}"#,
        ),
    }
}

fn of_caution(caution: CautionKind) -> Explanation {
    match caution {
        CautionKind::ClosedResult => explained(
            r#"A result gains a field, under `"additionalProperties": false`."#,
            "Clients validate results against the schema that they listed earlier. Until they list the tools again, they reject every result that has the new field.",
            r#"add "eta" to a closed output schema"#,
            r#"open the schema in one release, and add "eta" in the next"#,
        ),
        CautionKind::ResultDiffers => explained(
            "In a rehearsal, a result differs on the same made-up reply.",
            "It lost a key, has an empty list or another text, or is now an error. The reply is a guess, so this is no proof of a break.",
            r#"{"drinks": [...]} -> {"drinks": []}"#,
            "compare the result on a real reply",
        ),
        CautionKind::RequestChanged => explained(
            "In a rehearsal, a tool sends another request to its API.",
            "It has another method, host, path, parameter or body, or its key goes elsewhere. Only the API can say whether that works.",
            "GET /v1/drinks -> GET /v1/drink",
            "check the request against the API's reference",
        ),
        CautionKind::RequiredDefault => explained(
            "An argument with a default became `required`.",
            "The server still fills it in, but clients that validate calls refuse to leave it out. zod 4 does this when a schema is generated for output.",
            r#""limit": {"default": 20}, added to "required""#,
            r#"leave "limit" out of "required""#,
        ),
        CautionKind::FlippedDefault => explained(
            "A boolean default flipped.",
            "Every call is still accepted, and those that leave the argument out now do the opposite.",
            r#""apply": "default": true -> false"#,
            "add a new argument, or wait for a major release",
        ),
        CautionKind::StricterFormat => explained(
            "A new pattern rejects some values of an unchanged `uuid` format.",
            "zod 4 checks the version digit, so ids that were issued without one are refused.",
            "z.uuid(), for ids from another system",
            "z.guid()",
        ),
        CautionKind::DefinitionsWiped => explained(
            "Nearly all arguments lost their descriptions, or their types.",
            "That is seldom meant. It happens when a schema library and an SDK no longer fit, and every model loses its guidance.",
            "upgrade zod and not the SDK",
            "upgrade both, and look at the snapshot",
        ),
        CautionKind::SchemasRestored => explained(
            "Input schemas that held nothing but `$schema` are back.",
            "A schema library that does not fit the SDK wipes them. The server still checked its calls, so the restored schemas are a first baseline.",
            r#"{"$schema": "..."} -> {"type": "object", "required": ["path"], ...}"#,
            "compare with the last release before the wipe too",
        ),
        CautionKind::UiMoved => explained(
            "The address of a tool's interface changed, and the old one is not listed.",
            "Open conversations still hold the old `_meta.ui.resourceUri`, and fail to load it.",
            r#""ui://map-v1.html" -> "ui://map-v2.html""#,
            "keep serving and listing the old resource",
        ),
    }
}
