//! Languages by file extension.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::parts::PathParts;

/// Entries are `Name: extensions`.
const PROGRAMS: &str = "
    Assembly: asm s, Astro: astro, Batch: bat cmd, C: c h, C#: cs cshtml razor,
    C++: cc cpp cxx hh hpp hxx, Clojure: clj cljs cljc, COBOL: cob cbl, Crystal: cr,
    CSS: css scss sass less, CUDA: cu cuh, D: d, Dart: dart, Elixir: ex exs heex, Elm: elm,
    Erlang: erl hrl, F#: fs fsi fsx, Fortran: f f90 f95, GDScript: gd, Gleam: gleam, Go: go,
    GraphQL: graphql gql, Groovy: groovy, Haskell: hs, HTML: html htm, Java: java,
    JavaScript: js jsx mjs cjs, Julia: jl, Kotlin: kt kts, Lean: lean, Lisp: lisp el scm rkt,
    Lua: lua, Nim: nim, Objective-C: m mm, OCaml: ml mli, Pascal: pas, Perl: pl pm perl, PHP: php,
    PowerShell: ps1 psm1, Protocol Buffers: proto, Python: py pyi pyx, R: r, Ruby: rb rake erb,
    Rust: rs, Scala: scala sc, Shader: glsl hlsl wgsl, Shell: sh bash zsh fish, Solidity: sol,
    SQL: sql, Svelte: svelte, Swift: swift, Tcl: tcl, TypeScript: ts tsx mts cts, Verilog: v sv,
    VHDL: vhd vhdl, Vim script: vim, Visual Basic: vb, Vue: vue, Zig: zig";
const OTHERS: &str = "
    AsciiDoc: adoc, CSV: csv tsv, JSON: json jsonc json5 jsonl, Markdown: md mdx markdown,
    Nix: nix, Notebook: ipynb, reStructuredText: rst, SVG: svg, Terraform: tf tfvars hcl,
    Text: txt, TOML: toml, XML: xml csproj, YAML: yaml yml";

#[derive(Clone, Copy)]
struct Language {
    name: &'static str,
    is_program: bool,
}

static BY_EXTENSION: LazyLock<FxHashMap<&str, Language>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    for (list, is_program) in [(PROGRAMS, true), (OTHERS, false)] {
        for (name, extensions) in list.split(',').filter_map(|entry| entry.split_once(':')) {
            let name = name.trim();
            for extension in extensions.split_whitespace() {
                table.insert(extension, Language { name, is_program });
            }
        }
    }
    table
});

/// The name of a file's language, or `other`.
pub fn language(path: &str) -> &'static str {
    let extension = PathParts::of(path).extension.to_ascii_lowercase();
    BY_EXTENSION
        .get(&*extension)
        .map_or("other", |language| language.name)
}

/// Whether a file is written in a programming language.
pub fn is_program_file(path: &str) -> bool {
    is_program(&PathParts::of(path).extension.to_ascii_lowercase())
}

/// Whether this extension, in lower case, is a programming language's.
pub(crate) fn is_program(extension: &str) -> bool {
    BY_EXTENSION
        .get(extension)
        .is_some_and(|language| language.is_program)
}
