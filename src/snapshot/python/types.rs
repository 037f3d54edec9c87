//! Type annotations as the JSON Schema that pydantic would make of them.

use ruff_python_ast::{Expr, ExprCall, Operator, Stmt, StmtClassDef};
use serde_json::{Value, json};

use super::module::{Module, assignments};

const FIELD_KEYWORDS: [(&str, &str); 8] = [
    ("description", "description"),
    ("examples", "examples"),
    ("pattern", "pattern"),
    ("ge", "minimum"),
    ("gt", "exclusiveMinimum"),
    ("le", "maximum"),
    ("lt", "exclusiveMaximum"),
    ("multiple_of", "multipleOf"),
];

/// One parameter or model field, while it is read.
pub struct TypedField<'m, 'p> {
    module: &'m Module<'p>,
    pub is_required: bool,
    pub alias: Option<String>,
    /// Supplied by the framework, never by a caller.
    pub is_injected: bool,
    /// The source text of what could not be worked out.
    pub unknown: Option<String>,
}

impl<'m, 'p> TypedField<'m, 'p> {
    pub fn read(
        module: &'m Module<'p>,
        annotation: Option<&Expr>,
        default: Option<&Expr>,
        depth: usize,
    ) -> (Self, Value) {
        let mut field = Self {
            module,
            is_required: true,
            alias: None,
            is_injected: false,
            unknown: None,
        };
        let mut schema =
            annotation.map_or_else(|| json!({}), |annotation| field.schema(annotation, depth));
        match default {
            Some(Expr::Call(call)) if module.name(&call.func) == "Field" => {
                field.apply(call, &mut schema)
            }
            Some(Expr::Call(call))
                if module.name(&call.func) == "Depends"
                    || module.name(&call.func).starts_with("Current") =>
            {
                field.is_injected = true;
            }
            Some(default) => field.set_default(default, &mut schema),
            None => {}
        }
        (field, schema)
    }

    fn set_default(&mut self, default: &Expr, schema: &mut Value) {
        self.is_required = default.is_ellipsis_literal_expr();
        if let Some(value) = self.module.value(default, 0) {
            schema["default"] = value;
        }
    }

    fn unknown(&mut self, expression: &Expr) -> Value {
        self.unknown
            .get_or_insert_with(|| self.module.source(expression).to_owned());
        json!({})
    }

    fn apply(&mut self, call: &ExprCall, schema: &mut Value) {
        if let Some(default) = call.arguments.find_argument_value("default", 0) {
            self.set_default(default, schema);
        }
        let is_list = schema["type"] == "array" || schema["anyOf"][0]["type"] == "array";
        for keyword in &call.arguments.keywords {
            let name = keyword.arg.as_ref().map_or("", |name| name.as_str());
            self.is_required &= name != "default_factory";
            let target = match name {
                "min_length" if is_list => "minItems",
                "max_length" if is_list => "maxItems",
                "min_length" => "minLength",
                "max_length" => "maxLength",
                "alias" | "" => name,
                _ => match FIELD_KEYWORDS.iter().find(|(own, _)| *own == name) {
                    Some((_, target)) => target,
                    None => continue,
                },
            };
            match (target, self.module.value(&keyword.value, 0)) {
                ("", _) | (_, None) => _ = self.unknown(&keyword.value),
                (_, Some(Value::Null)) => {}
                ("alias", Some(alias)) => self.alias = alias.as_str().map(str::to_owned),
                (_, Some(value)) => schema[target] = value,
            }
        }
    }

    pub fn schema(&mut self, annotation: &Expr, depth: usize) -> Value {
        let module = self.module;
        if !module.may_descend(depth) {
            return self.unknown(annotation);
        }
        match annotation {
            Expr::NoneLiteral(_) => json!({"type": "null"}),
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                any_of([&union.left, &union.right].map(|it| self.schema(it, depth + 1)))
            }
            Expr::StringLiteral(quoted) => {
                let text = quoted.value.to_str();
                let Ok(parsed) = ruff_python_parser::parse_expression(text) else {
                    return self.unknown(annotation);
                };
                // Its positions are not the file's, so only the whole annotation can be named.
                let earlier = self.unknown.take();
                let schema = self.schema(parsed.expr(), depth + 1);
                self.unknown = earlier.or_else(|| self.unknown.as_ref().map(|_| text.to_owned()));
                schema
            }
            Expr::Subscript(generic) => {
                let parameters = generic
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*generic.slice), |it| &it.elts);
                self.generic(module.name(&generic.value), parameters, depth + 1)
                    .unwrap_or_else(|| self.unknown(annotation))
            }
            _ => match (
                module.classes.get(module.name(annotation)),
                module.constant(annotation),
            ) {
                (Some(class), _) => self
                    .class(class, depth + 1)
                    .unwrap_or_else(|| self.unknown(annotation)),
                (_, Some(alias)) => self.schema(alias, depth + 1),
                _ => self
                    .generic(module.name(annotation), &[], depth + 1)
                    .unwrap_or_else(|| self.unknown(annotation)),
            },
        }
    }

    fn generic(&mut self, name: &str, parameters: &[Expr], depth: usize) -> Option<Value> {
        let mut parameter = |index: usize| {
            parameters
                .get(index)
                .map_or_else(|| json!({}), |it| self.schema(it, depth))
        };
        let formatted = |format| json!({"type": "string", "format": format});
        Some(match name {
            "str" | "bytes" | "Path" | "StrictStr" => json!({"type": "string"}),
            "int" | "StrictInt" => json!({"type": "integer"}),
            "PositiveInt" => json!({"type": "integer", "exclusiveMinimum": 0}),
            "float" | "Decimal" => json!({"type": "number"}),
            "bool" | "StrictBool" => json!({"type": "boolean"}),
            "Any" | "object" => json!({}),
            "datetime" => formatted("date-time"),
            "date" | "time" => formatted(name),
            "UUID" => formatted("uuid"),
            "EmailStr" => formatted("email"),
            "AnyUrl" | "HttpUrl" | "AnyHttpUrl" => formatted("uri"),
            "list" | "List" | "Sequence" | "set" | "Set" | "frozenset" => {
                json!({"type": "array", "items": parameter(0)})
            }
            "tuple" | "Tuple" if parameters.last().is_none_or(Expr::is_ellipsis_literal_expr) => {
                json!({"type": "array", "items": parameter(0)})
            }
            "tuple" | "Tuple" => {
                let (length, members) = (
                    parameters.len(),
                    Value::from_iter((0..parameters.len()).map(parameter)),
                );
                json!({"type": "array", "prefixItems": members, "minItems": length, "maxItems": length})
            }
            "dict" | "Dict" | "Mapping" => {
                json!({"type": "object", "additionalProperties": parameter(1)})
            }
            "Optional" => any_of([parameter(0), json!({"type": "null"})]),
            "Union" => any_of((0..parameters.len()).map(parameter)),
            "Required" | "NotRequired" => {
                let schema = parameter(0);
                self.is_required = name == "Required";
                schema
            }
            "Literal" => listed(
                parameters
                    .iter()
                    .map(|value| self.module.value(value, 0))
                    .collect::<Option<_>>()?,
            ),
            "Annotated" => {
                let mut schema = parameter(0);
                for metadata in parameters.iter().skip(1) {
                    self.annotate(metadata, &mut schema);
                }
                schema
            }
            "Context" => {
                self.is_injected = true;
                json!({})
            }
            _ => return None,
        })
    }

    fn annotate(&mut self, metadata: &Expr, schema: &mut Value) {
        match self.module.constant(metadata).unwrap_or(metadata) {
            Expr::Call(call) if self.module.name(&call.func) == "Field" => self.apply(call, schema),
            // Validators change no schema.
            Expr::Call(call) if self.module.name(&call.func).ends_with("Validator") => {}
            other => match self.module.value(other, 0) {
                Some(text @ Value::String(_)) => schema["description"] = text,
                _ => _ = self.unknown(metadata),
            },
        }
    }

    fn class(&mut self, class: &StmtClassDef, depth: usize) -> Option<Value> {
        let module = self.module;
        if class
            .bases()
            .iter()
            .any(|base| module.name(base).ends_with("Enum"))
        {
            return assignments(class)
                .map(|(_, value)| module.value(value, 0))
                .collect::<Option<_>>()
                .map(listed);
        }
        let mut schema = json!({"type": "object", "properties": {}, "required": []});
        for base in class
            .bases()
            .iter()
            .filter(|base| !["BaseModel", "TypedDict"].contains(&module.name(base)))
        {
            schema = Some(self.schema(base, depth))
                .filter(|inherited| inherited["properties"].is_object())?;
        }
        let is_total = class.keywords().iter().all(|it| {
            it.arg.as_ref().is_none_or(|name| name != "total")
                || module.value(&it.value, 0) != Some(false.into())
        });
        for member in class.body.iter().filter_map(Stmt::as_ann_assign_stmt) {
            let (field, own) = TypedField::read(
                module,
                Some(&member.annotation),
                member.value.as_deref(),
                depth + 2,
            );
            let name = field
                .alias
                .unwrap_or_else(|| module.name(&member.target).to_owned());
            let required = schema["required"].as_array_mut()?;
            required.retain(|other| *other != name);
            if field.is_required && is_total {
                required.push(name.as_str().into());
            }
            schema["properties"][name] = own;
            self.unknown = self.unknown.take().or(field.unknown);
        }
        Some(schema)
    }
}

fn any_of(branches: impl IntoIterator<Item = Value>) -> Value {
    let mut flat = Vec::new();
    for branch in branches {
        match branch["anyOf"].as_array() {
            Some(inner) if branch.as_object().is_some_and(|it| it.len() == 1) => {
                flat.extend(inner.clone())
            }
            _ => flat.push(branch),
        }
    }
    json!({"anyOf": flat})
}

fn listed(values: Vec<Value>) -> Value {
    let kind = match &values[..] {
        [] => None,
        all if all.iter().all(Value::is_string) => Some("string"),
        all if all.iter().all(Value::is_boolean) => Some("boolean"),
        all => all
            .iter()
            .all(|value| value.is_i64() || value.is_u64())
            .then_some("integer"),
    };
    kind.map_or_else(
        || json!({"enum": values}),
        |kind| json!({"type": kind, "enum": values}),
    )
}
