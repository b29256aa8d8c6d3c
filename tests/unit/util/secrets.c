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

static void a_word_announces_a_secret_in_any_spelling(void)
{
    assert_masked("host=db password=hunter2 user=a", "host=db password=*** user=a");
    assert_masked("Name=a;AccountKey=ab/c+d==;Pwd=s3cret;x=1", "Name=a;AccountKey=***;Pwd=***;x=1");
    assert_masked("{\"api_key\": \"two words\"}", "{\"api_key\": \"***\"}");
    assert_masked("db_password: hunter2", "db_password: ***");
    assert_masked("app --db-password hunter2 --token abcdef0123456789",
                  "app --db-password *** --token ***");
    assert_masked("PWD=/home/me --password $PW --password --next pass=forward key=int32", NULL);
    assert_masked("b/hash_password:time ms_per_token=3.251234567890123 password=16,n=2", NULL);
}

static void a_password_within_a_variable_is_a_secret_by_itself(void)
{
    secrets_note("STORAGE", "AccountName=a;AccountKey=madeUpInside;Suffix=b");
    assert_masked("bad key madeUpInside", "bad key ***");
}

static void only_whole_words_make_a_name_secret(void)
{
    const char *secret[] = {"HF_TOKEN",
                            "PGPASSWORD",
                            "AWS_SECRET_ACCESS_KEY",
                            "npm_config__authToken",
                            "MYSQL_PWD",
                            "KEY2",
                            "GH_PAT_OLD",
                            "SSHPASS",
                            "DB_PW",
                            "AZURE_ACCOUNTKEY"};
    const char *plain[] = {"MAX_TOKENS", "TOKENIZERS_PARALLELISM",
                           "KEYBOARD",   "PWD",
                           "PATH",       "GIT_AUTHOR_NAME",
                           "BYPASS",     "OLDPWD",
                           "PWM_RATE",   "PASSES"};
    for (size_t i = 0; i < G_N_ELEMENTS(secret); i++) {
        g_autofree char *hidden = g_strdup_printf("hide%zux", i),
                        *shown = g_strdup_printf("show%zux", i);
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

static void assert_name(const char *name, const char *expected)
{
    g_autofree char *once = secrets_mask_name(name), *twice = secrets_mask_name(once);
    g_assert_cmpstr(once, ==, expected ? expected : name);
    g_assert_cmpstr(twice, ==, once);
}

static void a_name_loses_what_it_cannot_hold_by_chance(void)
{
    g_setenv("GITHUB_REPOSITORY", "madeUp/repository", TRUE);
    secrets_note_value("madeUp/repository");
    secrets_note_value("madeUpAndPassedOn\n");
    secrets_note_value("float16");
    secrets_note("DB_PW", "s3cr3t!");
    secrets_note("NUM_KEYS", "1000000");
    assert_name("b/sort/1000000:time", NULL);
    assert_name("b/app madeUpAndPassedOn -p s3cr3t!:time", "b/app *** -p ***:time");
    assert_name("b/psql password=a:b/c:time", "b/psql password=***:time");
    assert_name("b/psql password=***2:time", NULL);
    assert_name("madeUp/repository/dtype=float16,KEY=U32_long,pass=forward:time", NULL);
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
    ADD_TEST(a_word_announces_a_secret_in_any_spelling);
    ADD_TEST(a_password_within_a_variable_is_a_secret_by_itself);
    ADD_TEST(only_whole_words_make_a_name_secret);
    ADD_TEST(settings_and_paths_are_no_secrets);
    ADD_TEST(a_secret_that_is_cut_wrapped_or_encoded_is_still_masked);
    ADD_TEST(a_name_keeps_everyday_words_and_its_query);
    ADD_TEST(a_name_loses_what_it_cannot_hold_by_chance);
    ADD_TEST(a_variable_without_a_name_is_passed_over);
    return g_test_run();
}
