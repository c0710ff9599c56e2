/* What the API says about itself: versions, resources, limits and record counts. */
#include "sim/api/cometd/cometd.h"
#include "sim/api/oauth/oauth.h"
#include "sim/api/rest/resources.h"
#include "sim/bus/bus.h"

/* Version 31.0 was Summer '14, and there are three a year. */
enum { OLDEST_VERSION = 31, OLDEST_YEAR = 14 };

bool rest_versions(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const seasons[] = {"Winter", "Spring", "Summer"};
    GString *out = response->body;
    jw_array(out);
    for (int version = OLDEST_VERSION; version <= API_NEWEST_VERSION; version++) {
        int release = version - OLDEST_VERSION + 2;
        jw_separate(out);
        g_string_append_printf(out,
                               "{\"label\":\"%s '%d\",\"url\":\"/services/data/v%d.0\",\"version\":\"%d.0\"}",
                               seasons[release % 3], OLDEST_YEAR + release / 3, version, version);
    }
    jw_array_end(out);
    return true;
}

static void put_paths(GString *out, const struct api_request *request, const char *parent,
                      const char *const *names)
{
    for (; *names; names++)
        jw_put_string(out, *names, rest_path(request, "%s/%s", parent, *names));
}

bool rest_resources(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const names[] = {"composite", "event",    "limits",  "query",
                                        "queryAll",  "sobjects", "tooling", NULL};
    jw_object(response->body);
    put_paths(response->body, request, "", names);
    jw_put_string(response->body, "identity", oauth_identity_url(request, request->user));
    jw_object_end(response->body);
    return true;
}

bool rest_composite_resources(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const names[] = {"batch", "sobjects", "tree", NULL};
    jw_object(response->body);
    put_paths(response->body, request, "/composite", names);
    jw_object_end(response->body);
    return true;
}

/* Salesforce counts 2 KB for most records. */
static int64_t storage_used_mb(const struct org *org)
{
    int64_t count = 0;
    for (size_t i = 0; i < meta_count(org->meta); i++)
        count += records_count(org->records, meta_at(org->meta, i));
    return count * 2 / 1024;
}

/* Where the org sets no limit, a Developer org's figure is shown but not enforced. */
bool rest_limits(struct api_request *request, struct api_response *response, GError **error)
{
    struct org *org = request->org;
    const struct {
        const char *name;
        int64_t limit, usual, used;
    } rows[] = {
        {"ConcurrentAsyncGetReportInstances", ORG_UNLIMITED, 200},
        {"ConcurrentSyncReportRuns", ORG_UNLIMITED, 20},
        {"DailyApiRequests", router_calls_allowed(org->router), 0, router_calls_used(org->router)},
        {"DailyAsyncApexExecutions", ORG_UNLIMITED, 250000},
        {"DailyBulkApiRequests", ORG_UNLIMITED, 5000},
        {"DailyDeliveredPlatformEvents", org->limits.daily_delivered_events, 10000,
         bus_deliveries(org->bus, EVENT_PLATFORM)},
        {"DailyDurableGenericStreamingApiEvents", org->limits.daily_generic_events, 10000,
         bus_deliveries(org->bus, EVENT_GENERIC)},
        {"DailyDurableStreamingApiEvents", org->limits.daily_push_topic_events, 10000,
         bus_deliveries(org->bus, EVENT_PUSH_TOPIC)},
        {"DailyGenericStreamingApiEvents", ORG_UNLIMITED, 10000},
        {"DailyStreamingApiEvents", ORG_UNLIMITED, 10000},
        {"DailyWorkflowEmails", ORG_UNLIMITED, 390},
        {"DataStorageMB", ORG_UNLIMITED, 5, storage_used_mb(org)},
        {"DurableStreamingApiConcurrentClients", org->limits.cometd_clients, 20,
         cometd_client_count(org->cometd)},
        {"FileStorageMB", ORG_UNLIMITED, 20, 0},
        {"HourlyAsyncReportRuns", ORG_UNLIMITED, 1200},
        {"HourlyDashboardRefreshes", ORG_UNLIMITED, 200},
        {"HourlyDashboardResults", ORG_UNLIMITED, 5000},
        {"HourlyDashboardStatuses", ORG_UNLIMITED, 999999999},
        {"HourlyODataCallout", ORG_UNLIMITED, 10000},
        {"HourlyPublishedPlatformEvents", org->limits.hourly_published_events, 50000,
         bus_publishes(org->bus)},
        {"HourlySyncReportRuns", ORG_UNLIMITED, 500},
        {"HourlyTimeBasedWorkflow", ORG_UNLIMITED, 50},
        {"MassEmail", ORG_UNLIMITED, 10},
        {"SingleEmail", ORG_UNLIMITED, 15},
        {"StreamingApiConcurrentClients", ORG_UNLIMITED, 20},
    };
    GString *out = response->body;
    jw_object(out);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        int64_t most = rows[i].limit == ORG_UNLIMITED ? rows[i].usual : rows[i].limit;
        jw_put_object(out, rows[i].name);
        jw_put_integer(out, "Max", most);
        jw_put_integer(out, "Remaining", MAX(most - rows[i].used, 0));
        jw_object_end(out);
    }
    jw_object_end(out);
    return true;
}

static bool is_asked_for(const struct api_request *request, char *const *names, const struct object *object)
{
    for (char *const *name = names; name && *name; name++)
        if (rest_need_object(request, g_strstrip(*name), NULL) == object)
            return true;
    return !names && rest_need_object(request, object->name, NULL);
}

/* As in Salesforce, an object without records is left out. */
bool rest_record_counts(struct api_request *request, struct api_response *response, GError **error)
{
    const struct org *org = request->org;
    const char *list = api_param(request, "sObjects");
    g_auto(GStrv) names = list && *list ? g_strsplit(list, ",", -1) : NULL;
    GString *out = response->body;
    jw_object(out);
    jw_put_array(out, "sObjects");
    for (size_t i = 0; i < meta_count(org->meta); i++) {
        const struct object *object = meta_at(org->meta, i);
        int64_t count = is_asked_for(request, names, object) ? records_count(org->records, object) : 0;
        if (!count)
            continue;
        jw_object(out);
        jw_put_integer(out, "count", count);
        jw_put_string(out, "name", object->name);
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_object_end(out);
    return true;
}
