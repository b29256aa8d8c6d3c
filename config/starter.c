/* The text that `init` writes. What goes into it is found in detect/. */
#include "config/starter.h"

#include "util/json.h"
#include "util/list.h"

void starter_clear(Starter *starter)
{
    g_free(starter->name);
    g_strfreev(starter->harness);
    g_free(starter->build);
    g_strfreev(starter->artifacts);
    g_free(starter->run);
    g_strfreev(starter->values);
    g_strfreev(starter->spare);
    *starter = (Starter){0};
}

/* As it is where YAML reads it so, and otherwise as JSON, which is YAML too. */
static char *scalar(const char *text)
{
    if (g_regex_match_simple("^(?!(?i:null|true|false)$)[A-Za-z./][\\w ./=@&'^$()*+-]*\\z", text, 0,
                             0))
        return g_strdup(text);
    g_autoptr(cJSON) json = json_text(text);
    return cJSON_PrintUnformatted(json);
}

static char *block(const char *lines, const char *indent)
{
    GString *text = g_string_new("|");
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    FOR_EACH_TEXT (line, split)
        g_string_append_printf(text, "\n%s  %s", indent, line);
    return g_string_free(text, FALSE);
}

/* Without a value, the line is a comment that shows `example`, if there is one. */
static void add_key(GString *out, const char *indent, const char *form, const char *value,
                    const char *example)
{
    if (!value && !example)
        return;
    g_autofree char *text =
        value && strchr(value, '\n') ? block(value, indent) : scalar(value ? value : example);
    g_autoptr(GString) line = g_string_new(form);
    g_string_replace(line, "VALUE", text, 1);
    g_string_append_printf(out, "%s%s%s\n", indent, value ? "" : "# ", line->str);
}

static void add_paths(GString *out, const char *key, char *const *paths, const char *example)
{
    if (paths)
        g_string_append_printf(out, "%s:\n", key);
    else
        g_string_append_printf(out, "# %s: [%s]\n", key, example);
    FOR_EACH_TEXT (path, paths)
        add_key(out, "  ", "- VALUE", path, NULL);
}

static void add_benchmark(GString *out, const Starter *starter)
{
    add_key(out, "  ", "- name: VALUE", starter->name, NULL);
    g_string_append(out,
                    "    # The gate repeats this 20 times or more, so one run can be short.\n");
    add_key(out, "    ", "run: VALUE", starter->run, "./bench");
    add_key(out, "    ", "format: VALUE", starter->format, NULL);
    add_key(out, "    ", "results: VALUE", starter->results, NULL);
    g_string_append(out,
                    starter->gpu
                        ? "    gpu: true\n"
                        : "    # gpu: true                    # time each CUDA kernel\n"
                          "    # output: stdout               # must be the same on both sides\n");
    if (!starter->variable) {
        g_string_append(out,
                        "    # matrix: {size: [128, 4096]}  # a row for each, passed as $size\n");
        return;
    }
    g_string_append_printf(out, "    matrix:\n      %s:\n", starter->variable);
    FOR_EACH_TEXT (value, starter->values)
        add_key(out, "        ", "- VALUE", value, NULL);
    FOR_EACH_TEXT (value, starter->spare)
        add_key(out, "        ", "- VALUE", NULL, value);
}

char *starter_config(const Starter *starter)
{
    GString *out = g_string_new(
        "# noisegate builds two commits, runs these benchmarks on both in turns, and fails when\n"
        "# one is slower for certain. Commands run at the root of a fresh checkout.\n"
        "\n"
        "# How to build a commit.\n");
    add_key(out, "", "build: VALUE", starter->build, "make -j");
    g_string_append(out, "\n# What the build makes. With these, a build that ignored the change is "
                         "caught.\n");
    add_paths(out, "artifacts", starter->artifacts, "build/app");
    if (starter->env)
        g_string_append_printf(out, "\nenv: %s\n", starter->env);
    g_string_append(out, "\n# The benchmark's own files. Both commits get the newer copy, so that "
                         "they do the same work.\n");
    add_paths(out, "harness", starter->harness, "bench/");
    g_string_append(out, "\n# Must pass on head before anything is timed.\n"
                         "# test: make test\n"
                         "\n# The smallest slowdown worth failing for.\n");
    g_string_append(
        out, starter->format
                 ? "# Where its code happens to lie can move a microbenchmark by a few percent.\n"
                   "threshold: 5%\n"
                 : "# threshold: 2%\n");
    g_string_append(out, "\nbenchmarks:\n");
    add_benchmark(out, starter);
    return g_string_free(out, FALSE);
}

static const char workflow[] =
    "name: noisegate\n"
    "\n"
    "on:\n"
    "  pull_request:\n"
    "  push:\n"
    "    branches: [%s]\n"
    "\n"
    "permissions:\n"
    "  contents: read\n"
    "  pull-requests: write\n"
    "\n"
    "# A new push replaces a pull request's run. Every push to the default branch is measured.\n"
    "concurrency:\n"
    "  group: noisegate-${{ github.event.pull_request.number || github.sha }}\n"
    "  cancel-in-progress: true\n"
    "\n"
    "jobs:\n"
    "  gate:\n"
    "    # This runs the pull request's code on your machine. A fork can edit this file, so also\n"
    "    # require approval for outside contributors in the repository's Actions settings.\n"
    "    runs-on: self-hosted\n"
    "    steps:\n"
    "      # A job that was skipped would count as passed.\n"
    "      - name: Refuse a fork's code\n"
    "        if: >-\n"
    "          github.event.pull_request &&\n"
    "          github.event.pull_request.head.repo.full_name != github.repository\n"
    "        run: |\n"
    "          echo '::error::Not measured. Review this change, then push it to a branch here.'\n"
    "          exit 1\n"
    "      - uses: actions/checkout@v7\n"
    "        with:\n"
    "          persist-credentials: false\n"
    "%s";

static const char installed_steps[] =
    "      # The runner needs noisegate on its PATH. `exec` lets a cancellation reach it.\n"
    "      - id: gate\n"
    "        run: exec noisegate run\n"
    "        env:\n"
    "          GITHUB_TOKEN: ${{ github.token }}\n"
    "      - if: ${{ !cancelled() && steps.gate.outputs.result }}\n"
    "        uses: actions/upload-artifact@v7\n"
    "        with:\n"
    "          name: noisegate-gate\n"
    "          path: ${{ steps.gate.outputs.result }}\n"
    "          overwrite: true\n";

char *starter_workflow(const char *default_branch, const char *action)
{
    g_autofree char *branch = scalar(default_branch);
    g_autoptr(GString) steps = g_string_new(action ? "" : installed_steps);
    add_key(steps, "      ", "- uses: VALUE", action, NULL);
    return g_strdup_printf(workflow, branch, steps->str);
}
