/* Conditional requests, by date. */
#include "base/instant.h"
#include "sim/api/rest/resources.h"

#include <curl/curl.h>

/* As HTTP has it, a date that cannot be read is no condition. */
static bool read_date(const struct api_request *request, const char *header, int64_t *ms)
{
    const char *text = api_header(request, header);
    *ms = text ? SECONDS(curl_getdate(text, NULL)) : -1;
    return *ms >= 0;
}

bool rest_check_conditions(struct api_request *request, struct api_response *response, int64_t modified_ms,
                           GError **error)
{
    int64_t since_ms;
    if (read_date(request, "If-Unmodified-Since", &since_ms) && modified_ms > since_ms)
        return sf_refuse(error, SF_PRECONDITION_FAILED);
    if (strcmp(request->method, "GET") != 0)
        return true;
    if (read_date(request, "If-Modified-Since", &since_ms) && modified_ms <= since_ms)
        response->status = 304;
    char date[sizeof "Mon, 05 Jan 2026 10:00:00 GMT"];
    time_t seconds = modified_ms / SECONDS(1);
    struct tm parts;
    if (gmtime_r(&seconds, &parts) && strftime(date, sizeof date, "%a, %d %b %Y %T GMT", &parts))
        api_response_add_header(response, "Last-Modified", date);
    return true;
}
