//! Files that give themselves away by their path, kind by kind.

use super::class::built_in_class;
use super::language::is_program;
use super::parts::{PathParts, WordSet};
use crate::model::PathClass;

/// The marks of one kind of file, in lower case. Any one of them is enough.
struct FileKind {
    names: WordSet,
    extensions: WordSet,
    name_ends: &'static [&'static str],
    folders: WordSet,
    /// Folders that count only with their parent.
    nested_folders: &'static [&'static str],
}

impl FileKind {
    fn fits(&self, path: &PathParts<'_>) -> bool {
        self.names.has(path.name)
            || self.extensions.has(path.extension)
            || self.name_ends.iter().any(|end| path.name.ends_with(end))
            || path.is_in(&self.folders)
            || self
                .nested_folders
                .iter()
                .any(|folder| path.is_under(folder))
    }
}

/// Lockfiles, checksums, and other state that a tool keeps.
static LOCKFILES: FileKind = FileKind {
    names: WordSet::new(
        "go.mod npm-shrinkwrap.json pnpm-lock.yaml package.resolved .terraform.lock.hcl pylock.toml
        conda-lock.yml juliamanifest.toml version.details.xml verification-metadata.xml
        sha256sums sha512sums md5sums checksums.txt .test_durations",
    ),
    extensions: WordSet::new(
        "lock lockb lockfile sha1 sha256 sha512 md5 sum sha256sum tfstate tsbuildinfo",
    ),
    name_ends: &["-lock.json", ".lock.json", ".lock.yml", ".lock.yaml"],
    folders: WordSet::new("esy.lock .sqlx"),
    nested_folders: &[],
};

/// What compilers, minifiers, code generators and IDEs write.
static BUILD_OUTPUT: FileKind = FileKind {
    names: WordSet::new(
        ".pnp.cjs .pnp.js .pnp.loader.mjs .pnp.data.json gradlew gradlew.bat mvnw mvnw.cmd
        cargo.toml.orig aclocal.m4 ppport.h",
    ),
    extensions: WordSet::new("pbxproj xcworkspacedata xcuserstate xcscheme nib sln slnx slnf"),
    name_ends: &[
        ".min.js",
        ".min.mjs",
        ".min.css",
        "-min.js",
        "-min.css",
        ".js.map",
        ".mjs.map",
        ".ts.map",
        ".css.map",
        ".pb.go",
        ".pb.gw.go",
        ".pb.cc",
        ".pb.h",
        ".pb.swift",
        ".pb.dart",
        "_pb2.py",
        "_pb2.pyi",
        "_pb2_grpc.py",
        ".designer.cs",
        ".designer.vb",
        ".feature.cs",
        ".g.cs",
        ".g.dart",
        ".freezed.dart",
        "_tlb.pas",
    ],
    folders: WordSet::new("__generated__ generated .idea htmlcov"),
    nested_folders: &["gradle/wrapper", ".mvn/wrapper"],
};

/// Results that a test or a linter saved, to compare later ones with.
static SNAPSHOTS: FileKind = FileKind {
    names: WordSet::new(
        "eslint-suppressions.json .betterer.results .rubocop_todo.yml baseline-prof.txt
        compatibilitysuppressions.xml publicapi.shipped.txt publicapi.unshipped.txt",
    ),
    extensions: WordSet::new("snap ambr snapshot storyshot golden baseline"),
    name_ends: &[
        ".snap.new",
        ".snap.json",
        "-baseline.xml",
        "-baseline.neon",
        "phpstan-baseline.php",
    ],
    folders: WordSet::new("__snapshots__ __file_snapshots__ __image_snapshots__ __baselines__"),
    nested_folders: &["baselines/reference"],
};

/// Traffic and terminal sessions, saved to be played again.
static RECORDINGS: FileKind = FileKind {
    names: WordSet::new(""),
    extensions: WordSet::new("har cast"),
    name_ends: &[],
    folders: WordSet::new("vcr_cassettes __recordings__ __nock-fixtures__ __cassettes__"),
    nested_folders: &[],
};

/// Drawings that are saved as text.
static PICTURES: FileKind = FileKind {
    names: WordSet::new(""),
    extensions: WordSet::new("svg eps drawio excalidraw"),
    name_ends: &[],
    folders: WordSet::new(""),
    nested_folders: &[],
};

/// Catalogues that tools extract from the source and merge translations into.
static TRANSLATIONS: FileKind = FileKind {
    names: WordSet::new(""),
    extensions: WordSet::new("xlf xliff lcl po pot xcstrings xtb"),
    name_ends: &[],
    folders: WordSet::new(""),
    nested_folders: &[],
};

static VENDORED: FileKind = FileKind {
    names: WordSet::new(
        "config.guess config.sub ltmain.sh libtool.m4 dotnet-install.sh dotnet-install.ps1
        cpplint.py erlang.mk",
    ),
    extensions: WordSet::new(""),
    name_ends: &[],
    folders: WordSet::new(
        "vendor vendored _vendor node_modules third_party third-party thirdparty 3rdparty 3rd_party
        3rd-party bower_components jspm_packages site-packages godeps .yarn",
    ),
    nested_folders: &[
        "carthage/build",
        "carthage/checkouts",
        "flow-typed/npm",
        "wwwroot/lib",
        "eng/common",
    ],
};

/// Deciding these by name saves reading them, and a mirror without large blobs mostly lacks these.
static BINARY_EXTENSIONS: WordSet = WordSet::new(
    "png jpg jpeg gif ico icns webp avif bmp tiff psd woff woff2 ttf otf eot mp3 mp4 mov webm wav
    ogg flac zip gz tgz xz bz2 zst br 7z jar war whl exe dll so dylib wasm class pyc node pdf docx
    xlsx pptx parquet sqlite onnx safetensors",
);
/// What follows these is a target, as in `Dockerfile.node`, and no file type.
const RECIPES: [&str; 3] = ["dockerfile.", "containerfile.", "makefile."];

/// Snapshot libraries put these before the extension, as in `Total.verified.txt`.
static SNAPSHOT_INFIXES: WordSet =
    WordSet::new("verified received approved golden snap snapshot baseline");
/// Among tests these hold saved results. Elsewhere they may be a feature's name.
static RESULT_FOLDERS: WordSet = WordSet::new(
    "snapshots _snaps baselines golden goldens expected expectations
    recordings sessionrecords session-records cassette cassettes tapes",
);
/// These hold saved results wherever they are, if the file has one of the extensions below.
static SURE_RESULT_FOLDERS: WordSet = WordSet::new("snapshots golden goldens cassettes");
static RESULT_EXTENSIONS: WordSet = WordSet::new("txt out json log");
/// What a test printed, saved beside it.
static OUTPUT_EXTENSIONS: WordSet = WordSet::new("stderr stdout expected");
static BUNDLE_EXTENSIONS: WordSet = WordSet::new("js mjs cjs css map");

/// A path, as it is and in lower case.
pub(super) struct NamedFile<'a> {
    pub cased: &'a str,
    pub lower: PathParts<'a>,
}

impl NamedFile<'_> {
    pub fn is_binary(&self) -> bool {
        let is_recipe = self.lower.name_starts_with_any(&RECIPES);
        BINARY_EXTENSIONS.has(self.lower.extension) && !is_recipe
    }

    pub fn is_vendored(&self) -> bool {
        // CocoaPods' folder has a capital, and a program's `pods` has none.
        VENDORED.fits(&self.lower) || PathParts::of(self.cased).is_under("Pods")
    }

    pub fn is_generated(&self) -> bool {
        let kinds = [
            &LOCKFILES,
            &BUILD_OUTPUT,
            &SNAPSHOTS,
            &RECORDINGS,
            &PICTURES,
            &TRANSLATIONS,
        ];
        kinds.iter().any(|kind| kind.fits(&self.lower))
            || self.infix() == "generated"
            || self.is_bundle()
            || self.is_schema_snapshot()
            || self.has_snapshot_infix()
|| self.is_saved_result()
            || self.is_kept_translation()
            // Julia's lockfile.
            || PathParts::of(self.cased).name == "Manifest.toml"
    }

    /// The part between the last two dots of the name.
    fn infix(&self) -> &str {
        let stem = self
            .lower
            .name
            .rsplit_once('.')
            .map_or("", |(stem, _)| stem);
        stem.rsplit_once('.').map_or("", |(_, infix)| infix)
    }

    fn is_bundle(&self) -> bool {
        let path = &self.lower;
        path.is_under("dist")
            && (BUNDLE_EXTENSIONS.has(path.extension) || path.name.ends_with(".d.ts"))
    }

    /// What migration tools keep of a database's schema.
    fn is_schema_snapshot(&self) -> bool {
        let path = &self.lower;
        let is_drizzles = path.name.ends_with("_snapshot.json") || path.name == "_journal.json";
        (is_drizzles && path.is_under("meta"))
            || (path.name == "structure.sql" && path.is_under("db"))
    }

    /// A snapshot library's mark in the name. A program with one may be a test, or a feature.
    fn has_snapshot_infix(&self) -> bool {
        let path = &self.lower;
        if !SNAPSHOT_INFIXES.has(self.infix()) {
            return false;
        }
        if !is_program(path.extension) {
            return !path.name_starts_with_any(&["config.", "tsconfig.", "docker-compose."]);
        }
        let may_be_a_test = self.infix().starts_with("snap") && path.extension != "html";
        !may_be_a_test
            && (self.cased.contains("Test") || path.is_in(&RESULT_FOLDERS) || self.is_among_tests())
    }

    fn is_saved_result(&self) -> bool {
        let path = &self.lower;
        // Tests of a feature called "snapshots" are programs, and someone wrote them.
        let is_data = !is_program(path.extension) || path.extension == "html";
        if !is_data || path.name.starts_with("readme") {
            return path.name.starts_with("snap_test") && path.is_under("snapshots");
        }
        let may_be_result = OUTPUT_EXTENSIONS.has(path.extension) || path.is_in(&RESULT_FOLDERS);
        (may_be_result && self.is_among_tests())
            || (RESULT_EXTENSIONS.has(path.extension) && path.is_in(&SURE_RESULT_FOLDERS))
            || (matches!(path.extension, "yml" | "yaml") && path.is_under("cassettes"))
    }

    fn is_among_tests(&self) -> bool {
        built_in_class(self.cased) == PathClass::Tests
    }

    /// What localisation pipelines write back, one file for each language.
    fn is_kept_translation(&self) -> bool {
        let path = &self.lower;
        let starts = ["package.nls.", "bundle.l10n."];
        let has_language = path.name.matches('.').count() > 2;
        path.extension == "json"
            && (path.is_under("localize") || (has_language && path.name_starts_with_any(&starts)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_left_out(cased: &str) -> bool {
        let lower = cased.to_ascii_lowercase();
        let path = NamedFile {
            cased,
            lower: PathParts::of(&lower),
        };
        path.is_binary() || path.is_vendored() || path.is_generated()
    }

    #[test]
    fn each_kind_is_known_by_its_path() {
        let paths =
            "web/package-lock.json go.sum go.mod Shop.sln eng/Version.Details.xml Manifest.toml
            a.min.js web/dist/index.js Models.Generated.cs src/generated/api.ts
            Order.Total.verified.txt Shop.Tests/Snapshots/base.verified.ts OrderTest.approved.json
            testdata/help.golden tests/golden/help.md tests/baselines/reference/a.js
            tests/ui/borrow.stderr tests/wpt/expectations/url.json phpstan-baseline.neon
            db/meta/0003_snapshot.json spec/vcr_cassettes/pay.yml tests/cassettes/pay.yaml
            e2e/login.har tests/recordings/pay.json docs/flow.svg xlf/Strings.de.xlf po/de.po
            localize/strings.de.json package.nls.ja.json Pods/A/a.m 3rdparty/zlib.c a.PNG";
        for path in paths.split_whitespace() {
            assert!(is_left_out(path), "{path}");
        }
    }

    #[test]
    fn look_alikes_that_people_write_count() {
        let paths = "package.json src/snapshots/store.rs tests/snapshots/test_restore.py
            docs/snapshots/overview.md src/recordings/player.ts config/baselines/prod.yaml
            src/user.verified.ts tests/order.approved.test.ts tests/menu.snapshot.ts
            tests/golden/README.md src/pods/list.go cmd/dist/build.go src/localize/index.ts
            locales/en.json package.nls.json .github/workflows/update-lock.yaml Dockerfile.node";
        for path in paths.split_whitespace() {
            assert!(!is_left_out(path), "{path}");
        }
    }
}
