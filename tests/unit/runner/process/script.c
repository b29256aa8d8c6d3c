#include "runner/process/process.h"
#include "tests/unit/test.h"

#define CRASH "sh -c 'kill -SEGV $$'"
#define BROKEN_PIPE "sh -c 'kill -PIPE $$'"

static char *const env[] = {"PATH=/usr/bin:/bin", NULL};

static void a_failure_that_nothing_handles_ends_the_script(void)
{
    static const char *const commands[] = {
        BROKEN_PIPE " > /dev/null",
        BROKEN_PIPE "; echo after",
        BROKEN_PIPE " && echo after",
        "echo | " BROKEN_PIPE,
        "x=$(" BROKEN_PIPE "); echo after",
        "(cd / && " BROKEN_PIPE " && true); echo after",
        "(yes | head -0; " BROKEN_PIPE "); echo after",
        "f() { " BROKEN_PIPE "; }; f; echo after",
        "yes | head -0 && true\n" BROKEN_PIPE " && true\necho after",
        CRASH " | yes | head -0; echo after",
        CRASH " && echo done\necho after",
        CRASH " && echo done; echo after",
        CRASH " 2>&1 | cat &&\n  echo done\necho after",
        "sh -c 'exit 101' && echo done\necho after",
        "cd /nowhere && true\necho after",
        "[ -d / ] && " CRASH " && echo done\necho after",
        "true || true\n# it's || a comment\n" CRASH " && true\necho after",
        "for i in 1 2; do " CRASH " && true; done; echo after",
        "if true; then " CRASH " && true; fi; echo after",
        "{ " CRASH " && true; }\necho after",
        "cat > /dev/null <<E\nit's\nE\n" CRASH " && true\necho after",
        "{ true; } > /nowhere/file; echo after",
        "false & sleep 0.05; wait; echo after",
        "for i in 0 3 0; do sh -c \"exit $i\" & done; wait; echo after",
        "(true & nothing &\nwait); echo after",
        ": \"$(" CRASH ")\"",
        ": $(" BROKEN_PIPE "); echo after",
        ": `false`; echo after",
        ": \"$(false && true)\" && true; echo after",
        "echo $(false) > \"/dev/$(echo null)\"; echo after",
        "export x=${x:-$(false)}; echo after",
        ": $(($(false) + 1)); echo after",
        "cat > /dev/null <<E\n$(" CRASH ")\nE\necho after",
        "cat <(" CRASH ")",
        "while read -r; do :; done < <(false); echo after",
        "(: \"$(: \"$(false)\")\") | cat; echo after",
        "f() { " CRASH " && true; echo after; }; f",
        "function f {\n false\n echo after\n}\nf && true",
        "for i in 1; do false; echo after; done && true",
        "false || " CRASH " && true; echo after",
        "false && for i in 1; do true || true; done; echo after",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(Outcome) outcome = {0};
        if (process_run(&(Process){commands[i], .env = env}, &outcome, NULL) || outcome.out->len)
            g_test_fail_printf("went on: %s", commands[i]);
    }
}

static void everything_else_runs_as_it_was_written(void)
{
    static const char *const cases[][2] = {
        {"yes | head -1", "y"},
        {"head -1 <(yes); echo \"$(yes | head -1)\" $(yes | head -1 && echo on)", "y\ny y on"},
        {"[ -f /nowhere ] && echo no && echo no; echo on", "on"},
        {"[ -n \"$(false)\" ] && echo no; if [[ $(false) ]]; then :; fi; echo on", "on"},
        {"x=$(false) || true; echo \"$(false || echo on)$([ a = b ] && echo no)\"", "on"},
        {"echo \"$(</dev/null)\" '$(a)' \"\\$(b) <(c)\" # $(d)", " $(a) $(b) <(c)"},
        {"cat <<'E'\n$(a)\nE\ncat <<E\nit's $(echo b) \\`c\\`\nE", "$(a)\nit's b `c`"},
        {"a=(1 $(echo 2) '$(3)'); echo ${a[@]}", "1 2 $(3)"},
        {"echo $(dirname \"$(command -v nothing)\") $(grep -c x /dev/null)", ". 0"},
        {": /usr && cd $_ && pwd", "/usr"},
        {"cd /usr; cd / && for i in 1; do echo done; done & wait; pwd", "done\n/usr"},
        {"false && if true; then :; fi || echo on", "on"},
        {"f() { false && echo no; echo on; }; f || true", "on"},
        {"(false; echo no) & wait $! || echo on", "on"},
        {"set -u; wait; yes | head -1 & wait; true & (true & wait); wait; echo on", "y\non"},
        {"false & (sleep 0.05; echo late) & wait || echo on", "late\non"},
        {"sleep 9 & kill $!; wait; echo on", "on"},
        {"false & wait $! || true; wait; false & wait || echo on", "on"},
        {"case a in a) true & ;& b) true &;;& *) wait; echo on 2>&1; esac", "on"},
        {"yes | head -1 && echo on", "y\non"},
        {"x=$(yes | head -1); y=\"$(yes | head -1)\"; echo $x$y", "yy"},
        {"(yes | head -1); f() { yes | head -1; }; f; echo on", "y\ny\non"},
        {"set -u; yes | head -1; echo on", "y\non"},
        {"[ -f /nowhere ] && echo no\ntest -f /nowhere && echo no; echo on", "on"},
        {"[[ a == b && c == c ]] && echo no; ((1 && 0)) && echo no; echo on", "on"},
        {"command -v nothing && echo no; grep -q x /dev/null && echo no; echo on", "on"},
        {"true && [ a = b ] && echo no; ! true && echo no; echo on", "on"},
        {"case a in\n a) [ a = b ] && echo no;;\n b) true;;\nesac; echo on", "on"},
        {"false && echo no || echo on", "on"},
        {"(false && echo no) || echo on; { false && echo no; } ||\n echo on", "on\non"},
        {"if false &&\n true; then :; elif false && true; then :; else echo on; fi", "on"},
        {"while false && true; do :; done; echo on", "on"},
        {"up() { false && true; }\nfunction is_up {\n false && true\n}\nup || is_up || echo on",
         "on"},
        {"echo 'a && b' \"c && $(echo \"d && e\")\" f\\&\\& $'\\'&&'",
         "a && b c && d && e f&& '&&"},
        {"echo $((1 && 1)) ${x:-a && b} `echo 'c && d'`;", "1 a && b c && d"},
        {"cat <<'E' && cat <<-END\na && b;\nE\n\tc && d;\n\tEND", "a && b;\nc && d;"},
        {"cat <<<'a' && (cat <<E\nb && c )\nE\n)", "a\nb && c )"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = {0};
        g_autoptr(GError) error = NULL;
        process_run(&(Process){cases[i][0], .env = env}, &outcome, &error);
        g_assert_no_error(error);
        g_assert_cmpstr(g_strchomp(outcome.out->str), ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    ADD_TEST(a_failure_that_nothing_handles_ends_the_script);
    ADD_TEST(everything_else_runs_as_it_was_written);
    return g_test_run();
}
