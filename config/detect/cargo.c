#include "config/detect/files.h"

#define BENCHES "{,*/,*/*/}benches/{*,*/main}.rs"

/* Criterion 0.5 or later. Older ones count in whole seconds. */
#define TAKES_FRACTIONS "criterion\\b[^\"]*\"[~^=]?0\\.[5-9]"

/* libtest refuses Criterion's options, so they are given only if every bench is Criterion's. */
static void detect_benches(Starter *starter, const char *root)
{
    g_auto(GStrv) criterion = files_holding(root, BENCHES, "\\bcriterion_main!");
    g_auto(GStrv) others =
        files_holding(root, BENCHES, "#\\[bench\\]|^fn main\\b|\\b(?!criterion_)\\w*main!");
    g_auto(GStrv) libtest = files_holding(root, BENCHES, "#\\[bench\\]|println!\\(\"test ");
    bool brief = *criterion && !*others;
    starter->build = g_strdup(brief ? "cargo bench --bench '*' --no-run" : "cargo bench --no-run");
    g_auto(GStrv) recent = files_holding(root, "{,*/,*/*/}Cargo.toml", TAKES_FRACTIONS);
    starter->run =
        brief ? g_strdup_printf("cargo bench --bench '*' -- --noplot --sample-size 10 "
                                "--nresamples 1001 --warm-up-time %s --measurement-time %s $cases",
                                *recent ? "0.002" : "1", *recent ? "0.005" : "1")
              : g_strdup("cargo bench");
    starter->format = "cargo";
    starter->doubtful = !*criterion && !*libtest;
    starter->harness = files_find(root, BENCHES);
}

void detect_cargo(Starter *starter, const char *root)
{
    g_autofree char *manifest = files_read(root, "Cargo.toml");
    g_auto(GStrv) names =
        text_capture_all(manifest, "^\\[(?:package|\\[bin\\])\\][^[]*?^name\\s*=\\s*\"(.+?)\"");
    starter->name = g_strdup(names[0]);
    starter->env = "CARGO_TARGET_DIR: $PWD/target"; /* a user's own setting would be shared */
    if (files_exist(root, BENCHES)) {
        detect_benches(starter, root);
        return;
    }
    starter->build = g_strdup("cargo build --release");
    guint count = g_strv_length(names);
    if (count > 1 || (count == 1 && files_exist(root, "src/main.rs"))) {
        g_autofree char *program = g_strconcat("target/release/", names[count - 1], NULL);
        starter_offer_program(starter, program);
    }
}
