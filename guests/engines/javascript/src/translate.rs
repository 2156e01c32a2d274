//! Turns a file into a module that QuickJS can run, and finds what it imports.

use std::collections::BTreeSet;
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    Argument, AssignmentExpression, CallExpression, ExportAllDeclaration, ExportFromDeclaration,
    Expression, IdentifierReference, ImportDeclaration, ImportDeclarationSpecifier,
    ImportExpression, Program,
};
use oxc::ast_visit::{Visit, walk};
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::diagnostics::OxcDiagnostic;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{TransformOptions, Transformer};
use serde_json::json;

use crate::resolve::Way;
use crate::units::{Request, Unit};

const COMMONJS: &str =
    "export default function (exports, require, module, __filename, __dirname) {";

/// What Node gives only to CommonJS, and most runners of TypeScript to any file.
const NODE_NAMES: [(&str, &str); 3] = [
    ("__dirname", "const __dirname = import.meta.dirname;"),
    ("__filename", "const __filename = import.meta.filename;"),
    (
        "require",
        "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    ),
];

pub fn translate(path: &str, source: &str) -> Result<Unit, String> {
    if path.ends_with(".json") {
        let code = format!("{COMMONJS} module.exports = JSON.parse({}); }}", json!(source));
        return Ok(Unit { is_commonjs: true, code: code.into(), ..Unit::default() });
    }
    let kind = SourceType::from_path(path).map_err(|_| {
        format!("{path} is not JavaScript, TypeScript or JSON; read it with `node:fs`")
    })?;
    let (allocator, fail) = (Allocator::default(), |it: &OxcDiagnostic| mistake(path, source, it));
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed =
        Parser::new(&allocator, source, kind.with_unambiguous(true)).with_options(options).parse();
    parsed.diagnostics.errors().next().map_or(Ok(()), |it| Err(fail(it)))?;
    let mut program = parsed.program;
    let mut prelude = String::new();
    if kind.is_typescript() {
        let scoping =
            SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
        let is_free =
            |name: &str| scoping.root_unresolved_references().keys().any(|it| it.as_str() == name);
        prelude.extend(NODE_NAMES.iter().filter(|(name, _)| is_free(name)).map(|(_, code)| *code));
        let done = Transformer::new(&allocator, Path::new(path), &TransformOptions::default())
            .build_with_scoping(scoping, &mut program);
        done.diagnostics.errors().next().map_or(Ok(()), |it| Err(fail(it)))?;
    }
    let mut found = Found::default();
    found.visit_program(&program);
    let (code, source_lines) = match kind.is_typescript() {
        true => print(path, &program),
        false => (source.into(), Vec::new()),
    };
    let code = code.strip_prefix("#!").map_or(code.clone(), |rest| format!("//{rest}"));
    let is_commonjs = !parsed.module_record.has_module_syntax && found.uses_commonjs;
    Ok(Unit {
        is_commonjs,
        commonjs_exports: found.exports,
        requests: found.requests,
        looks_around: found.uses_dirname || !parsed.module_record.import_metas.is_empty(),
        source_lines,
        code: if is_commonjs { format!("{COMMONJS}{code}\n}}") } else { prelude + &code }.into(),
        ..Unit::default()
    })
}

/// The code, and the source's line for each of its lines.
fn print(path: &str, program: &Program) -> (String, Vec<u32>) {
    let options = CodegenOptions {
        source_map_path: Some(path.into()),
        comments: CommentOptions::disabled(),
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).build(program);
    let mut lines = Vec::new();
    for token in printed.map.iter().flat_map(|map| map.get_tokens()) {
        lines.resize(lines.len().max(token.get_dst_line() as usize + 1), token.get_src_line() + 1);
    }
    (printed.code, lines)
}

fn mistake(path: &str, source: &str, found: &OxcDiagnostic) -> String {
    let offset = found.labels.iter().next().map_or(0, |label| label.offset() as usize);
    let line = source.get(..offset).unwrap_or(source).split('\n').count();
    let text = source.lines().nth(line - 1).unwrap_or_default().trim();
    let text = &text[..text.floor_char_boundary(200)];
    format!("SyntaxError: {} ({path}:{line})\n  {text}", found.message)
}

#[derive(Default)]
struct Found {
    requests: Vec<Request>,
    /// The names that it assigns to `exports`.
    exports: BTreeSet<String>,
    uses_commonjs: bool,
    uses_dirname: bool,
}

impl Found {
    fn statement(&mut self, specifier: &str, names: Vec<String>) {
        let specifier = specifier.into();
        self.requests.push(Request { specifier, way: Way::Import, names, is_static: true });
    }

    fn call(&mut self, way: Way, given: Option<&Expression>) {
        if let Some(Expression::StringLiteral(literal)) = given {
            let (specifier, names) = (literal.value.to_string(), vec!["default".into()]);
            self.requests.push(Request { specifier, way, names, is_static: false });
        }
    }
}

fn is_exports(expression: &Expression) -> bool {
    expression.is_specific_id("exports")
        || expression.is_specific_member_access("module", "exports")
}

impl<'a> Visit<'a> for Found {
    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        let names = it.specifiers.iter().flatten().filter_map(|specifier| match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) => Some(it.imported.name().to_string()),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".into()),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
        });
        self.statement(&it.source.value, names.collect());
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        let names = it.specifiers.iter().map(|it| it.local.name().to_string());
        self.statement(&it.source.value, names.collect());
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        self.statement(&it.source.value, Vec::new());
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.call(Way::Import, Some(&it.source));
        walk::walk_import_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let argument = |index: usize| it.arguments.get(index).and_then(Argument::as_expression);
        if it.callee.is_specific_id("require") {
            self.call(Way::Require, argument(0));
        } else if it.callee.is_specific_member_access("Object", "defineProperty")
            && argument(0).is_some_and(is_exports)
            && let Some(Expression::StringLiteral(name)) = argument(1)
        {
            self.exports.insert(name.value.to_string());
        }
        walk::walk_call_expression(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        let member = it.left.as_member_expression().filter(|member| is_exports(member.object()));
        self.exports.extend(member.and_then(|it| it.static_property_name()).map(String::from));
        let is_whole = it
            .left
            .as_member_expression()
            .is_some_and(|it| it.is_specific_member_access("module", "exports"));
        if is_whole && let Expression::ObjectExpression(object) = &it.right {
            let keys =
                object.properties.iter().filter_map(|it| it.as_property()?.key.static_name());
            self.exports.extend(keys.map(String::from));
        }
        walk::walk_assignment_expression(self, it);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.uses_commonjs |= matches!(it.name.as_str(), "exports" | "module" | "require");
        self.uses_dirname |= it.name == "__dirname";
    }
}
