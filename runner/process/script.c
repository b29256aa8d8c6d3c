/* `set -eo pipefail` is not enough. It fails `yes | head`, and it goes on after a crash before
 * `&&`. So an ERR trap judges each failure, and since Bash calls no trap before `&&`, a call is
 * written in there: `app && next` becomes `app || noisegate_judge - && next`. */
#include "runner/process/script.h"

#include <glib.h>
#include <stdbool.h>

/* Takes the failed command's text. It returns if the only failures were writers that died of
 * SIGPIPE, and otherwise exits. A subshell or a function that ends in such a pipeline has been
 * judged inside, and merely passes the status on. This is one line, so that Bash's errors give the
 * user's line numbers. */
#define JUDGE                                                                                      \
    "noisegate_judge() { "                                                                         \
    "for noisegate_status in $? \"${PIPESTATUS[@]}\"; do "                                         \
    "case $noisegate_status in 0 | 141) ;; *) exit $noisegate_status; esac; done; "                \
    "case $noisegate_status:$1 in "                                                                \
    "0:-) ;; "                                                                                     \
    "0:* | *:\"${noisegate_judged-}\" | *:\\(*\\|* | *=*\\$\\(*\\|*) noisegate_judged=$1;; "       \
    "*) echo 'killed by SIGPIPE' >&2; exit 1; esac; }; "                                           \
    "trap 'noisegate_judge \"$BASH_COMMAND\"' ERR; "

/* A bare `wait` succeeds however its jobs ended, and Bash forgets a job that has. So each one is
 * noted as it starts. A script that waits for a given job looks after them itself. */
#define NOTE_JOB " noisegate_jobs[BASH_SUBSHELL]+=\" $!\"; "
#define WAIT                                                                                       \
    "wait() { local noisegate_job noisegate_end=0; "                                               \
    "(($#)) || for noisegate_job in ${noisegate_jobs[BASH_SUBSHELL]-}; do "                        \
    "builtin wait $noisegate_job || case $? in 141) ;; *) noisegate_end=$?; esac; done; "          \
    "noisegate_jobs[BASH_SUBSHELL]=; builtin wait \"$@\" && return $noisegate_end; }; "

/* A job that the script stops may end as it likes. */
#define WAITS_FOR_SUCCESS "(?s)^(?!.*(?:kill|disown)).*\\bwait\\b"

/* The operators that part a script's commands, and the text between them. A quotation, a comment,
 * a function or a here-document is one token, so that nothing is written into it. */
static const char token_pattern[] =
    "(?xs) (?<and> && \\s*) | (?<or> \\|\\| \\s*) | (?<end> [;\\n] | (?<![<>|;]) (?<job> &) (?!>))"
    "| (?<group> (?<![^\\s;&|]) (?= \\((?!\\() | \\{\\s) (?&text))"
    "| (?: function \\h+ [\\w-]++ (?:\\h*\\(\\))? | [\\w-]++ \\h* \\(\\)) \\s* (?&text)"
    "| (?<text> \\\\. | \\$'(?: \\\\. | [^'])*+' | '[^']*+' | `(?: \\\\. | [^`])*+`"
    "  | \"(?: \\\\. | (?=\\$[({]) (?&text) | [^\"])*+\""
    "  | (?<![^\\s;&|(]) \\#[^\\n]*+"
    "  | \\[\\[\\s .*? \\s\\]\\]"
    "  | \\$?\\( (?: (?&text) | [^)])*+ \\)"
    "  | \\$?\\{ (?: (?&text) | [^}])*+ \\}"
    "  | <<< | (?: <<[^\\n]*(?=<<))? <<-? \\h* [\\\\'\"]? ([^\\s'\";&|<>()]++) .*? \\n \\t* "
    "\\g{-1} (?= \\n | \\z))"
    "| \\| \\s* | \\w++ | .";

/* What may stand before a command: blanks, comments, keywords, and the label of a `case`. */
#define LEAD "^(?:\\s|\\\\\\n|#.*|(?:then|else|do)\\b|[^()\\n]*\\))*+"
#define CONDITION LEAD "(?:if|elif|while|until)\\b"
#define QUESTION LEAD "(?:\\(\\(|(?:!|\\[\\[?|test|grep|which|type|hash|command\\h+-v)\\s)"

static bool is(const GMatchInfo *token, const char *kind)
{
    int start = -1;
    return g_match_info_fetch_named_pos(token, kind, &start, NULL) && start >= 0;
}

static bool starts_as(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A list is the commands that && and || join. Each is copied with calls written in, and is put back
 * as it was if it turns out to handle its own failures. */
static void append_lists(GString *script, const GRegex *tokens, const char *text, bool waits)
{
    const char *at = text, *list = text, *command = text;
    size_t before_list = script->len;
    bool handled = starts_as(CONDITION, list);
    g_autoptr(GMatchInfo) token = NULL;
    for (g_regex_match(tokens, text, 0, &token); g_match_info_matches(token);
         g_match_info_next(token, NULL)) {
        g_autofree char *word = g_match_info_fetch(token, 0);
        if (is(token, "or") && !handled) {
            g_string_append_len(g_string_truncate(script, before_list), list, at - list);
            handled = true;
        }
        at += strlen(word);
        if (is(token, "and") && !handled && !starts_as(QUESTION, command))
            g_string_append(script, "|| noisegate_judge - ");
        if (is(token, "group") && !handled)
            append_lists(g_string_append_c(script, *word), tokens, word + 1, waits);
        else
            g_string_append(script, word);
        if (is(token, "job") && waits)
            g_string_append(script, NOTE_JOB);

        if (is(token, "and") || is(token, "end"))
            command = at;
        if (is(token, "end")) {
            list = at;
            before_list = script->len;
            handled = starts_as(CONDITION, list);
        }
    }
    g_string_append(script, at); /* what is nested past PCRE's limits */
}

char *script_strict(const char *command)
{
    g_autoptr(GRegex) tokens = g_regex_new(token_pattern, G_REGEX_RAW, 0, NULL);
    bool waits = starts_as(WAITS_FOR_SUCCESS, command);
    GString *script = g_string_new(waits ? JUDGE WAIT : JUDGE);
    append_lists(script, tokens, command, waits);
    return g_string_free(script, FALSE);
}
