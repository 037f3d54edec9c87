//! What a Python file defines, and the constants that can be worked out from it.

use std::cell::Cell;

use foldhash::HashMap;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Arguments, Expr, ExprCall, Number, Operator, Stmt, StmtClassDef, StmtFunctionDef, UnaryOp,
};
use serde_json::Value;

/// Constants and types can refer to each other in circles, or double on every line.
const MAX_DEPTH: usize = 24;
const MAX_STEPS: usize = 200_000;
const MAX_TEXT: usize = 100_000;
/// Python itself refuses to compile an expression this deep.
const MAX_NESTING: usize = 10_000;

pub enum Registration<'p> {
    Function {
        function: &'p StmtFunctionDef,
        options: Option<&'p Arguments>,
    },
    /// `add_tool(f)`, where `f` may be defined anywhere.
    Call {
        target: &'p Expr,
        options: &'p Arguments,
    },
    /// `Tool(name=..., inputSchema=...)`, from the low-level API.
    Value(&'p ExprCall),
}

#[derive(Default)]
pub struct Module<'p> {
    text: &'p str,
    pub registrations: Vec<Registration<'p>>,
    pub classes: HashMap<&'p str, &'p StmtClassDef>,
    pub functions: HashMap<&'p str, &'p StmtFunctionDef>,
    /// `None` for a name that is assigned more than once.
    constants: HashMap<&'p str, Option<&'p Expr>>,
    /// The name that each imported alias has in its own module.
    imports: HashMap<&'p str, &'p str>,
    imports_tool_decorator: bool,
    in_class: bool,
    nesting: usize,
    steps: Cell<usize>,
}

impl<'p> Module<'p> {
    pub fn scan(text: &'p str, body: &'p [Stmt]) -> Self {
        let mut module = Self {
            text,
            ..Self::default()
        };
        module.visit_body(body);
        module
    }

    pub fn source(&self, expression: &Expr) -> &'p str {
        self.text.get(span(expression)).unwrap_or_default()
    }

    pub fn may_descend(&self, depth: usize) -> bool {
        self.steps.set(self.steps.get() + 1);
        depth < MAX_DEPTH && self.steps.get() < MAX_STEPS
    }

    /// `Field` for `Field`, `pydantic.Field`, and whatever it was imported as.
    pub fn name<'e>(&'e self, expression: &'e Expr) -> &'e str {
        match expression {
            Expr::Name(name) => self
                .imports
                .get(name.id.as_str())
                .copied()
                .unwrap_or(&name.id),
            Expr::Attribute(attribute) => &attribute.attr,
            _ => "",
        }
    }

    pub fn constant(&self, expression: &Expr) -> Option<&'p Expr> {
        match expression {
            Expr::Name(name) => *self.constants.get(name.id.as_str())?,
            Expr::Attribute(member) if &member.attr == "value" => self.constant(&member.value),
            Expr::Attribute(member) => {
                let mut members = assignments(self.classes.get(self.name(&member.value))?);
                members
                    .find(|(name, _)| *name == member.attr.as_str())
                    .map(|(_, value)| value)
            }
            _ => None,
        }
    }

    /// The value of an expression, if it is the same on every run.
    pub fn value(&self, expression: &Expr, depth: usize) -> Option<Value> {
        let inner = |expression: &Expr| self.value(expression, depth + 1);
        let text = |expression: &Expr| inner(expression)?.as_str().map(str::to_owned);
        if !self.may_descend(depth) {
            return None;
        }
        Some(match expression {
            Expr::NoneLiteral(_) => Value::Null,
            Expr::BooleanLiteral(literal) => literal.value.into(),
            Expr::StringLiteral(literal) => literal.value.to_str().into(),
            Expr::NumberLiteral(literal) => match &literal.value {
                Number::Int(whole) => whole.as_u64()?.into(),
                Number::Float(float) => serde_json::Number::from_f64(*float)?.into(),
                Number::Complex { .. } => return None,
            },
            Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => {
                Value::Number(format!("-{}", inner(&unary.operand)?).parse().ok()?)
            }
            Expr::BinOp(sum) if sum.op == Operator::Add => {
                Some(text(&sum.left)? + &text(&sum.right)?)
                    .filter(|text| text.len() < MAX_TEXT)?
                    .into()
            }
            Expr::List(list) => list.elts.iter().map(inner).collect::<Option<_>>()?,
            Expr::Tuple(tuple) => tuple.elts.iter().map(inner).collect::<Option<_>>()?,
            Expr::Dict(dict) => dict
                .items
                .iter()
                .map(|it| Some((text(it.key.as_ref()?)?, inner(&it.value)?)))
                .collect::<Option<_>>()?,
            Expr::Call(call) => match (self.name(&call.func), &*call.func, &*call.arguments.args) {
                ("ToolAnnotations" | "dict", _, []) => {
                    let entries = call
                        .arguments
                        .keywords
                        .iter()
                        .map(|it| Some((it.arg.as_ref()?.as_str(), inner(&it.value)?)));
                    entries.collect::<Option<_>>()?
                }
                ("dedent" | "cleandoc", _, [only]) => text(only)?
                    .lines()
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join("\n")
                    .into(),
                ("strip", Expr::Attribute(method), []) => text(&method.value)?.trim().into(),
                _ => return None,
            },
            other => inner(self.constant(other)?)?,
        })
    }

    /// The options of `@x.tool` or `@x.tool(...)`. `None` for any other decorator.
    fn tool_options(&self, decorator: &'p Expr) -> Option<Option<&'p Arguments>> {
        let (callee, options) = match decorator {
            Expr::Call(call) => (&*call.func, Some(&call.arguments)),
            bare => (bare, None),
        };
        (self.name(callee) == "tool" && (callee.is_attribute_expr() || self.imports_tool_decorator))
            .then_some(options)
    }

    fn assign(&mut self, target: &'p Expr, value: Option<&'p Expr>) {
        if let Expr::Name(name) = target
            && !self.in_class
        {
            self.constants
                .entry(&name.id)
                .and_modify(|earlier| *earlier = None)
                .or_insert(value);
        }
    }
}

pub fn assignments(class: &StmtClassDef) -> impl Iterator<Item = (&str, &Expr)> {
    let assigned = class.body.iter().filter_map(Stmt::as_assign_stmt);
    assigned.filter_map(|it| Some((it.targets.first()?.as_name_expr()?.id.as_str(), &*it.value)))
}

impl<'p> Visitor<'p> for Module<'p> {
    fn visit_stmt(&mut self, statement: &'p Stmt) {
        let was_in_class = self.in_class;
        match statement {
            Stmt::FunctionDef(function) => {
                self.functions.insert(&function.name, function);
                for decorator in &function.decorator_list {
                    if let Some(options) = self.tool_options(&decorator.expression) {
                        let registration = Registration::Function { function, options };
                        self.registrations.push(registration);
                    }
                }
                self.in_class = false;
                self.visit_body(&function.body);
                self.in_class = was_in_class;
                return;
            }
            Stmt::ClassDef(class) => {
                self.classes.insert(&class.name, class);
                self.in_class = true;
            }
            Stmt::Assign(assign) => {
                for target in &assign.targets {
                    self.assign(target, Some(&assign.value));
                }
            }
            Stmt::AnnAssign(assign) if assign.value.is_some() => {
                self.assign(&assign.target, assign.value.as_deref())
            }
            Stmt::AugAssign(assign) => self.assign(&assign.target, None),
            Stmt::For(each) => self.assign(&each.target, None),
            Stmt::TypeAlias(alias) => self.assign(&alias.name, Some(&alias.value)),
            Stmt::ImportFrom(import) => {
                let is_mcp = import
                    .module
                    .as_ref()
                    .is_some_and(|module| module.contains("mcp"));
                self.imports_tool_decorator |=
                    is_mcp && import.names.iter().any(|alias| &alias.name == "tool");
                self.imports.extend(
                    import
                        .names
                        .iter()
                        .filter_map(|it| Some((it.asname.as_ref()?.as_str(), it.name.as_str()))),
                );
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
        self.in_class = was_in_class;
    }

    fn visit_expr(&mut self, expression: &'p Expr) {
        if let Expr::Call(call) = expression {
            let is_schema = |key| call.arguments.find_keyword(key).is_some();
            let registration = match (self.tool_options(&call.func), call.arguments.args.first()) {
                (_, _)
                    if self.name(&call.func) == "Tool"
                        && (is_schema("inputSchema") || is_schema("input_schema")) =>
                {
                    Some(Registration::Value(call))
                }
                (_, Some(target)) if target.is_string_literal_expr() => None,
                (Some(options), Some(target)) => Some(Registration::Call {
                    target,
                    options: options.unwrap_or(&call.arguments),
                }),
                (_, Some(target)) if self.name(&call.func) == "add_tool" => {
                    Some(Registration::Call {
                        target,
                        options: &call.arguments,
                    })
                }
                _ => None,
            };
            self.registrations.extend(registration);
        }
        if self.nesting < MAX_NESTING {
            self.nesting += 1;
            visitor::walk_expr(self, expression);
            self.nesting -= 1;
        }
    }
}

pub fn span(node: &impl ruff_text_size::Ranged) -> std::ops::Range<usize> {
    node.range().into()
}
