#include "config/detect/files.h"

#define BENCHES "{,*/,*/*/}benches/{*,*/main}.rs"

/* Criterion 0.5 or later. Older ones count in whole seconds. */
#define TAKES_FRACTIONS "criterion\\b[^\"]*\"[~^=]?0\\.[5-9]"

/* libtest refuses Criterion's options, so they are given only if every bench is Criterion's. */
void detect_cargo(Starter *starter, const char *root)
{
    g_auto(GStrv) criterion = files_holding(root, BENCHES, "\\bcriterion_main!");
    g_auto(GStrv) others =
        files_holding(root, BENCHES, "#\\[bench\\]|^fn main\\b|\\b(?!criterion_)\\w*main!");
    g_auto(GStrv) known = files_holding(
        root, BENCHES,
        "#\\[bench\\]|\\b(?:criterion|benchmark)_main!|\\bdivan::main\\b|bench:.*ns/iter");
    g_autofree char *manifest = files_read(root, "Cargo.toml");
    if (!*known || !files_exist(root, "Cargo.toml"))
        return;
    starter->name = text_capture(manifest, "^\\[package\\][^[]*?^name\\s*=\\s*\"(.+?)\"");
    starter->env = "{CARGO_TARGET_DIR: $PWD/target}"; /* a user's own would be shared */
    bool brief = *criterion && !*others;
    starter->build = g_strdup(brief ? "cargo bench --bench '*' --no-run" : "cargo bench --no-run");
    g_auto(GStrv) recent = files_holding(root, "{,*/,*/*/}Cargo.toml", TAKES_FRACTIONS);
    starter->run =
        brief ? g_strdup_printf("cargo bench --bench '*' -- --noplot --sample-size 10 "
                                "--nresamples 1001 --warm-up-time %s --measurement-time %s $cases",
                                *recent ? "0.002" : "1", *recent ? "0.005" : "1")
              : g_strdup("cargo bench");
    starter->format = "cargo";
    starter->found = "Cargo benchmarks";
    starter->harness = files_find(root, BENCHES);
}
