/* `set -eo pipefail` is not enough. It fails `yes | head`, and it goes on after a crash before `&&`
 * or in `echo "$(app)"`. So an ERR trap judges each failure, and the script is edited in two ways:
 *
 *   - Bash calls no trap before `&&`, so `app && next` becomes `app; noisegate_passed && next`.
 *     That means the same, also where an `if` around it keeps the trap from being called.
 *   - A substitution's status is often dropped, so each one starts by setting a variable. A failure
 *     there then ends the main shell too, by a signal. It has no trap, which Bash 5.2 would misread
 *     if it came in the middle of a word. */
#include "runner/process/script.h"

#include "util/text.h"

/* The judge takes the failed command's text. It returns if the only failures were writers that died
 * of SIGPIPE, and otherwise exits. A subshell or a function that ends in such a pipeline has been
 * judged inside, and merely passes the status on. This is one line, so that Bash's errors give the
 * user's line numbers. */
#define JUDGE                                                                                      \
    "noisegate_exit() { [[ ${noisegate_inside-} ]] && "                                            \
    "echo 'a command failed in a substitution, which ends the script' >&2 && kill $$; exit $1; "   \
    "}; "                                                                                          \
    "noisegate_judge() { "                                                                         \
    "for noisegate_status in $? \"${PIPESTATUS[@]}\"; do "                                         \
    "case $noisegate_status in 0 | 141) ;; *) noisegate_exit $noisegate_status; esac; done; "      \
    "case ${noisegate_inside-}$noisegate_status:$1 in "                                            \
    "0:* | text0:* | pipe* | *:\"${noisegate_judged-}\" | *:\\(*\\|* | *=*\\$\\(*\\|*) "           \
    "noisegate_judged=$1;; "                                                                       \
    "*) echo 'killed by SIGPIPE' >&2; noisegate_exit 1; esac; }; "                                 \
    "noisegate_passed() { return $(($? == 141 ? 0 : $?)); }; "                                     \
    "trap 'noisegate_judge \"$BASH_COMMAND\"' ERR; "

/* The argument keeps `$_` as it was. */
#define PASSED "; noisegate_passed \"${_-}\" "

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

/* A quotation, a comment, a here-document or anything in brackets, as one token. */
#define TEXT                                                                                       \
    "(?<text> \\\\. | \\$'(?: \\\\. | [^'])*+' | '[^']*+' | `(?: \\\\. | [^`])*+`"                 \
    "  | \"(?: \\\\. | (?=\\$[({]) (?&text) | [^\"])*+\""                                          \
    "  | (?<![^\\s;&|(]) \\#[^\\n]*+"                                                              \
    "  | \\[\\[\\s .*? \\s\\]\\]"                                                                  \
    "  | [$<>]?\\( (?: (?&text) | [^)])*+ \\)"                                                     \
    "  | \\$?\\{ (?: (?&text) | [^}])*+ \\}"                                                       \
    "  | <<< | (?: <<[^\\n]*(?=<<))? <<-? \\h* [\\\\'\"]? ([^\\s'\";&|<>()]++) .*? \\n \\t* "      \
    "\\g{-1} (?= \\n | \\z))"

/* `$(<file)` holds no command. */
#define SUBSTITUTION "(?<substitution> (?= \\$\\((?!\\( | \\h*<) | ` | [<>]\\() (?&text))"

/* Text that is left alone: an escape, a comment, a test, and whatever may be quoted in part. */
#define LITERAL "[\\\\'\\#\\[] | \\$' | \\$?\\{ [^}]* ' | << \\N* [\\\\'\"]"

/* The tokens of commands. A keyword counts only where a command starts. */
static const char command_tokens[] =
    "(?xs) (?<and> && \\s*) | (?<or> \\|\\| \\s*) | (?<end> [;\\n] | (?<![<>|;]) (?<job> &) (?!>))"
    "| (?<pipe> \\|&? \\s*) | (?<label> \\)) | (?<blank> \\h++ | \\\\\\n)"
    "| (?<keyword> (?: (?<opens> if | for | while | until | case | select) | then | elif | else"
    "  | do | time | !) (?= [\\s(]) | (?<closes> fi | done | esac) (?! [\\w=./-]))"
    "| (?<group> (?<![^\\s;&|)=]) (?= \\((?!\\() | \\{\\s) (?&text)) |" SUBSTITUTION
    "| (?= " LITERAL ") (?&text) |" TEXT "| \\w++ | .";

/* The tokens of text in which only substitutions mean anything. */
static const char text_tokens[] = "(?xs) (?![<>])" SUBSTITUTION "| \\\\. | [^$`\\\\]++ | . |" TEXT;

#define QUESTION "^(?:\\(\\(|(?:\\[\\[?|test|grep|which|type|hash|command\\h+-v)\\s)"

typedef struct {
    GString *script;
    GRegex *commands, *text;
    bool waits;
} Editor;

/* Where PASSED was written, in a list of commands that has not ended yet. */
typedef struct {
    size_t offset;
    int depth; /* in `if`, `case` and loops */
} Call;

static bool is(const GMatchInfo *token, const char *kind)
{
    int start = -1;
    return g_match_info_fetch_named_pos(token, kind, &start, NULL) && start >= 0;
}

static bool starts_as(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void append_commands(const Editor *editor, const char *text);

/* The writer in `<(...)` may die of SIGPIPE, and `$(which ccache)` may find nothing. */
static void append_substitution(const Editor *editor, const char *word)
{
    int opening = *word == '`' ? 1 : 2;
    const char *kind = starts_as(QUESTION, word + opening) ? "" : *word == '<' ? "pipe" : "text";
    g_string_append_printf(editor->script, "%.*snoisegate_inside=%s; ", opening, word, kind);
    if (*word == '`')
        g_string_append(editor->script, word + opening);
    else
        append_commands(editor, word + opening);
}

static void append_text(const Editor *editor, const char *text)
{
    FOR_EACH_MATCH (token, editor->text, text) {
        g_autofree char *word = g_match_info_fetch(token, 0);
        if (is(token, "substitution"))
            append_substitution(editor, word);
        else
            g_string_append(editor->script, word);
        text += strlen(word);
    }
    g_string_append(editor->script, text); /* what is nested past PCRE's limits */
}

static void append_token(const Editor *editor, const GMatchInfo *token, const char *word)
{
    if (is(token, "group")) {
        g_string_append_c(editor->script, *word);
        append_commands(editor, word + 1);
    } else if (is(token, "substitution")) {
        append_substitution(editor, word);
    } else if (is(token, "text")) {
        append_text(editor, word);
    } else {
        g_string_append(editor->script, word);
    }
    if (is(token, "job") && editor->waits)
        g_string_append(editor->script, NOTE_JOB);
}

/* The calls are taken back where `||` handles the failure, or `&` makes one job of the list. */
static void end_list(GString *script, GArray *calls, int depth, bool take_back)
{
    while (calls->len && g_array_index(calls, Call, calls->len - 1).depth >= depth) {
        if (take_back)
            memset(script->str + g_array_index(calls, Call, calls->len - 1).offset, ' ',
                   strlen(PASSED));
        g_array_set_size(calls, calls->len - 1);
    }
}

static void append_commands(const Editor *editor, const char *text)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
    int depth = 0;
    bool starting = true, piped = false, question = false;
    FOR_EACH_MATCH (token, editor->commands, text) {
        g_autofree char *word = g_match_info_fetch(token, 0);
        if (is(token, "and") && !question) {
            g_array_append_vals(calls, &(Call){editor->script->len, depth}, 1);
            g_string_append(editor->script, PASSED);
        }
        if (is(token, "or") || is(token, "end"))
            end_list(editor->script, calls, depth, is(token, "or") || is(token, "job"));
        append_token(editor, token, word);

        if (is(token, "and") || is(token, "or") || is(token, "end") || is(token, "label") ||
            is(token, "pipe")) {
            starting = true;
            piped = is(token, "pipe");
        } else if (starting && !is(token, "blank")) {
            depth += is(token, "opens") - is(token, "closes");
            question = piped ? question : starts_as(QUESTION, text);
            starting = is(token, "keyword") && !is(token, "closes");
        }
        text += strlen(word);
    }
    g_string_append(editor->script, text);
}

char *script_strict(const char *command)
{
    g_autoptr(GRegex) commands = g_regex_new(command_tokens, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) text = g_regex_new(text_tokens, G_REGEX_RAW, 0, NULL);
    bool waits = starts_as(WAITS_FOR_SUCCESS, command);
    Editor editor = {g_string_new(waits ? JUDGE WAIT : JUDGE), commands, text, waits};
    append_commands(&editor, command);
    return g_string_free(editor.script, FALSE);
}
