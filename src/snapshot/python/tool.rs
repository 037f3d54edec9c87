//! One registration, as the definition that the server would send.

use std::ops::Range;

use ruff_python_ast::{Arguments, Expr, ExprCall, StmtFunctionDef};
use serde_json::{Map, Value, json};

use super::docstring;
use super::module::{Module, Registration, span};
use super::types::TypedField;
use crate::base::json::child_pointer;
use crate::base::outline::Outline;
use crate::base::text::{clip, quoted};
use crate::model::item::Unknown;

pub struct SourceTool {
    pub name: String,
    pub definition: Map<String, Value>,
    pub outline: Outline,
    pub unknowns: Vec<Unknown>,
}

struct Reading<'m, 'p> {
    module: &'m Module<'p>,
    definition: Map<String, Value>,
    marks: Vec<(String, Outline)>,
    unknowns: Vec<Unknown>,
}

pub fn read<'p>(module: &Module<'p>, registration: &Registration<'p>) -> SourceTool {
    let mut reading = Reading {
        module,
        definition: Map::new(),
        marks: Vec::new(),
        unknowns: Vec::new(),
    };
    let mark = match *registration {
        Registration::Function { function, options } => reading.function(function, options),
        Registration::Call { target, options } => match module.functions.get(module.name(target)) {
            Some(function) => reading.function(function, Some(options)),
            None => {
                let name = clip(module.source(target), 80);
                let what = format!("the tool `{name}`, which is not defined in this file,");
                reading.unknown("", what);
                reading.definition.insert("name".into(), name.into());
                span(target)
            }
        },
        Registration::Value(call) => reading.value(call),
    };
    let name = reading
        .definition
        .get("name")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_owned();
    SourceTool {
        name,
        definition: reading.definition,
        outline: Outline::new(mark, reading.marks),
        unknowns: reading.unknowns,
    }
}

impl Reading<'_, '_> {
    fn unknown(&mut self, pointer: &str, what: String) {
        self.unknowns.push(Unknown {
            pointer: pointer.to_owned(),
            what,
        });
    }

    fn option(&mut self, key: &str, expression: Option<&Expr>) {
        let Some(expression) = expression.filter(|it| !it.is_none_literal_expr()) else {
            return;
        };
        self.marks
            .push((key.to_owned(), Outline::new(span(expression), [])));
        match self
            .module
            .value(expression, 0)
            .filter(|value| key != "name" || value.is_string())
        {
            Some(value) => _ = self.definition.insert(key.to_owned(), value),
            None => self.unknown(
                &format!("/{key}"),
                format!("the {key} `{}`", clip(self.module.source(expression), 60)),
            ),
        }
    }

    fn options(&mut self, options: &Arguments) {
        for key in ["name", "title", "description", "annotations"] {
            self.option(key, options.find_keyword(key).map(|keyword| &keyword.value));
        }
        if let Some(spread) = options
            .keywords
            .iter()
            .find(|keyword| keyword.arg.is_none())
        {
            let source = clip(self.module.source(&spread.value), 60);
            for key in ["description", "annotations"]
                .into_iter()
                .filter(|key| options.find_keyword(key).is_none())
            {
                self.unknown(
                    &format!("/{key}"),
                    format!("the {key}, which `**{source}` may set,"),
                );
            }
        }
    }

    fn function(
        &mut self,
        function: &StmtFunctionDef,
        options: Option<&Arguments>,
    ) -> Range<usize> {
        let literal = function
            .body
            .first()
            .and_then(|first| first.as_expr_stmt()?.value.as_string_literal_expr());
        let docstring = literal
            .map(|literal| docstring::parse(literal.value.to_str()))
            .unwrap_or_default();
        self.marks.extend(
            literal.map(|literal| ("description".to_owned(), Outline::new(span(literal), []))),
        );
        self.definition
            .insert("name".into(), function.name.as_str().into());
        self.definition
            .insert("description".into(), docstring.description.into());
        let mut excluded = Value::Null;
        if let Some(options) = options {
            let is_name =
                |first: &&Expr| !self.module.functions.contains_key(self.module.name(first));
            self.option("name", options.args.first().filter(is_name));
            self.options(options);
            excluded = options
                .find_keyword("exclude_args")
                .and_then(|it| self.module.value(&it.value, 0))
                .unwrap_or_default();
        }

        let (mut properties, mut required, mut marks) = (Map::new(), Vec::new(), Vec::new());
        for (position, parameter) in function.parameters.iter_non_variadic_params().enumerate() {
            let own_name = parameter.name().as_str();
            let (field, mut schema) =
                TypedField::read(self.module, parameter.annotation(), parameter.default(), 0);
            let is_receiver = position == 0 && ["self", "cls"].contains(&own_name);
            if field.is_injected
                || is_receiver
                || excluded
                    .as_array()
                    .is_some_and(|names| names.contains(&own_name.into()))
            {
                continue;
            }
            if schema.get("description").is_none()
                && let Some(text) = docstring.arguments.get(own_name)
            {
                schema["description"] = text.as_str().into();
            }
            let name = field.alias.unwrap_or_else(|| own_name.to_owned());
            if let Some(source) = field.unknown {
                let what = format!(
                    "the argument {}, which depends on `{}`,",
                    quoted(&name),
                    clip(&source, 60)
                );
                self.unknown(&child_pointer("/inputSchema/properties", &name), what);
            }
            if field.is_required {
                required.push(name.clone());
            }
            marks.push((name.clone(), Outline::new(span(parameter.name()), [])));
            properties.insert(name, schema);
        }
        let mark = span(&function.name);
        self.marks.push((
            "inputSchema".into(),
            Outline::new(
                mark.clone(),
                [("properties".into(), Outline::new(mark.clone(), marks))],
            ),
        ));
        self.definition.insert(
            "inputSchema".into(),
            json!({"type": "object", "properties": properties, "required": required}),
        );
        mark
    }

    fn value(&mut self, call: &ExprCall) -> Range<usize> {
        let module = self.module;
        let keyword = |key| {
            call.arguments
                .find_keyword(key)
                .map(|keyword| &keyword.value)
        };
        self.definition.insert(
            "name".into(),
            keyword("name")
                .map_or("".into(), |name| clip(module.source(name), 80))
                .into(),
        );
        self.options(&call.arguments);
        let schema = keyword("inputSchema").or(keyword("input_schema"));
        let method = schema.and_then(|schema| schema.as_call_expr()?.func.as_attribute_expr());
        let model =
            method.filter(|method| ["model_json_schema", "schema"].contains(&method.attr.as_str()));
        match model.map(|method| TypedField::read(module, Some(&method.value), None, 0)) {
            Some((field, derived)) if field.unknown.is_none() => {
                _ = self.definition.insert("inputSchema".into(), derived)
            }
            _ => self.option("inputSchema", schema),
        }
        span(&*call.func)
    }
}
