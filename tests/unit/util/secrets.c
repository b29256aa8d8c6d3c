#include "util/secrets.h"

#include "tests/unit/test.h"

#include <unistd.h>

static void assert_masked(const char *text, const char *expected)
{
    g_autofree char *once = secrets_mask(text), *twice = secrets_mask(once);
    g_assert_cmpstr(once, ==, expected ? expected : text);
    g_assert_cmpstr(twice, ==, once);
}

static void urls_of_any_scheme_lose_their_credentials_and_queries(void)
{
    assert_masked("get https://ci:p@ss@host/a?sig=1&b=2 now", "get https://***@host/a?*** now");
    assert_masked("'git+https://token@host/r.git'", "'git+https://***@host/r.git'");
    assert_masked("s3://id:with/slash@bucket/key", "s3://***@bucket/key");
    assert_masked("redis://:pw@host:6379", "redis://***@host:6379");
    assert_masked("{\"u\":\"amqp:\\/\\/a:b@host\"}", "{\"u\":\"amqp:\\/\\/***@host\"}");
    assert_masked("ssh://me:pw@host/r", "ssh://***@host/r");
    assert_masked("https://***2@host", NULL);
    assert_masked("ssh://git@host/r https://host:8080/@scope/pkg a@b why?not", NULL);
}

static void a_secret_is_known_by_what_stands_before_it(void)
{
    assert_masked("-H 'authorization: Bearer abc.def'", "-H 'authorization: Bearer ***'");
    assert_masked("MY_API_KEY=\"abcdef\" ./run", "MY_API_KEY=\"***\" ./run");
    assert_masked("HF_TOKEN=$HF_TOKEN 'Authorization: Bearer $X' MAX_TOKENS=8192 per_token=3.25",
                  NULL);
}

static void only_whole_words_make_a_name_secret(void)
{
    const char *secret[] = {
        "HF_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "npm_config__authToken", "MYSQL_PWD",
        "KEY2",     "GH_PAT_OLD"};
    const char *plain[] = {"MAX_TOKENS", "TOKENIZERS_PARALLELISM", "KEYBOARD", "PWD",
                           "PATH",       "GIT_AUTHOR_NAME",        "BYPASS"};
    for (size_t i = 0; i < G_N_ELEMENTS(secret); i++) {
        g_autofree char *hidden = g_strdup_printf("hide%zu", i),
                        *shown = g_strdup_printf("show%zu", i);
        secrets_note(secret[i], hidden);
        secrets_note(plain[i], shown);
        assert_masked(hidden, "***");
        assert_masked(shown, NULL);
    }
}

static void settings_and_paths_are_no_secrets(void)
{
    secrets_note("USE_AUTH", "False");
    secrets_note("EOS_TOKEN", "50256");
    secrets_note("SSH_AUTH_SOCK", "/tmp/agent-socket");
    secrets_note_value("cuda");
    assert_masked("False 50256 /tmp/agent-socket cuda", NULL);
}

static void a_secret_that_is_cut_wrapped_or_encoded_is_still_masked(void)
{
    secrets_note("A_TOKEN", "/madeUp0123456789abcdefghijklmn\n");
    secrets_note("INDEX", "https://ci:w0rd&more@host/simple");
    assert_masked("a /madeUp0123456789…", "a ***…");
    assert_masked("/madeUp012345678\n9abcdefghijklmn", "***\n***");
    assert_masked("w0rd&more, w0rd%26more", "***, ***");
}

static void a_name_keeps_everyday_words_and_its_query(void)
{
    secrets_note("POSTGRES_PASSWORD", "postgres");
    secrets_note("B_TOKEN", "madeUpForAName0123");
    g_autofree char *name = secrets_mask_name("postgres/http://a:b@h/?n=1 madeUpForAName0123:wall");
    g_assert_cmpstr(name, ==, "postgres/http://***@h/?n=1 ***:wall");
    g_autofree char *link = secrets_mask_name("s3://h/?key=5&X-Amz-Signature=madeUp0123456:wall");
    g_assert_cmpstr(link, ==, "s3://h/?key=5&X-Amz-Signature=***:wall");
}

static void a_variable_without_a_name_is_passed_over(void)
{
    char **real = environ;
    environ = (char *[]){"=x", "LATER_TOKEN=madeUpLater", NULL};
    secrets_note_environment();
    environ = real;
    g_autofree char *masked = secrets_mask("madeUpLater");
    g_assert_cmpstr(masked, ==, "***");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(urls_of_any_scheme_lose_their_credentials_and_queries);
    ADD_TEST(a_secret_is_known_by_what_stands_before_it);
    ADD_TEST(only_whole_words_make_a_name_secret);
    ADD_TEST(settings_and_paths_are_no_secrets);
    ADD_TEST(a_secret_that_is_cut_wrapped_or_encoded_is_still_masked);
    ADD_TEST(a_name_keeps_everyday_words_and_its_query);
    ADD_TEST(a_variable_without_a_name_is_passed_over);
    return g_test_run();
}
