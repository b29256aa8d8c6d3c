#include "github/http.h"

#include "util/file.h"
#include "util/variable.h"

#include <curl/curl.h>

/* GitHub gives up on a request after ten seconds. */
#define TIMEOUT_SECONDS 15L

/* A page of a hundred comments, each of the greatest size. */
#define REPLY_LIMIT (32 * MEBIBYTE)

struct Http {
    CURL *curl;
    char *authorization;
    Pause *pause;
    GString *body; /* of the latest reply */
};

Http *http_new(const char *token, Pause *pause)
{
    Http http = {curl_easy_init(), g_strconcat("Authorization: Bearer ", token, NULL), pause,
                 g_string_new(NULL)};
    return g_memdup2(&http, sizeof http);
}

void http_free(Http *http)
{
    curl_easy_cleanup(http->curl);
    g_free(http->authorization);
    g_string_free(http->body, TRUE);
    g_free(http);
}

static size_t on_bytes(const char *bytes, size_t size, size_t count, void *data)
{
    GString *body = data;
    if (body->len + size * count > REPLY_LIMIT)
        return 0;
    g_string_append_len(body, bytes, (gssize)(size * count));
    return size * count;
}

static int on_progress(void *data, G_GNUC_UNUSED curl_off_t to_read, G_GNUC_UNUSED curl_off_t read,
                       G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
    const Http *http = data;
    return !http->pause(0, NULL);
}

static struct curl_slist *request_headers(const Http *http, const char *version, bool has_body)
{
    struct curl_slist *headers = curl_slist_append(NULL, http->authorization);
    headers = curl_slist_append(headers, "Accept: application/vnd.github+json");
    if (version) {
        g_autofree char *header = g_strconcat("X-GitHub-Api-Version: ", version, NULL);
        headers = curl_slist_append(headers, header);
    }
    return has_body ? curl_slist_append(headers, "Content-Type: application/json") : headers;
}

/* The bundled libcurl cannot know where this system keeps its certificates, and no libcurl reads
 * the variables that name a proxy's. */
static void choose_certificates(CURL *curl)
{
    static const char *const usual[] = {"/etc/ssl/certs/ca-certificates.crt",
                                        "/etc/pki/tls/certs/ca-bundle.crt",
                                        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    const char *file = variable_get("CURL_CA_BUNDLE");
    if (!file)
        file = variable_get("SSL_CERT_FILE");
    for (size_t i = 0; !file && i < G_N_ELEMENTS(usual); i++)
        file = g_file_test(usual[i], G_FILE_TEST_EXISTS) ? usual[i] : NULL;
    curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    if (variable_get("SSL_CERT_DIR"))
        curl_easy_setopt(curl, CURLOPT_CAPATH, variable_get("SSL_CERT_DIR"));
}

static void prepare(Http *http, const char *method, const char *url, const char *json)
{
    CURL *curl = http->curl;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "noisegate/" NOISEGATE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, g_string_truncate(http->body, 0));
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, http);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    choose_certificates(curl);
    if (json) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json);
        /* When a reused connection drops, libcurl silently sends the request a second time. */
        curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
    }
}

long http_send(Http *http, const char *method, const char *url, const char *version,
               const char *json, GError **error)
{
    struct curl_slist *headers = request_headers(http, version, json != NULL);
    prepare(http, method, url, json);
    curl_easy_setopt(http->curl, CURLOPT_HTTPHEADER, headers);
    CURLcode code = curl_easy_perform(http->curl);
    curl_slist_free_all(headers);
    long status = 0;
    if (code == CURLE_WRITE_ERROR)
        fail(error, "the reply is larger than %zu MiB", REPLY_LIMIT / MEBIBYTE);
    else if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        fail(error, "%s: SSL_CERT_FILE can name a file of the certificates to trust",
             curl_easy_strerror(code));
    else if (code != CURLE_OK)
        fail(error, "no reply: %s", curl_easy_strerror(code));
    else
        curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

cJSON *http_json(const Http *http)
{
    return json_parse(http->body->str, NULL);
}

const char *http_header(Http *http, const char *name)
{
    struct curl_header *header;
    bool found = curl_easy_header(http->curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return found ? header->value : NULL;
}
