#include "sim/api/limits/limits.h"

#include "sim/api/bulk/bulk.h"
#include "sim/api/cometd/cometd.h"
#include "sim/api/rest/resources.h"
#include "sim/bus/bus.h"

/* Salesforce counts 2 KB for most records. */
static int64_t storage_used_mb(const struct api_org *org)
{
    int64_t count = 0;
    for (size_t i = 0; i < meta_count(org->meta); i++)
        count += records_count(org->records, meta_at(org->meta, i));
    return count * 2 / 1024;
}

/* Where the org sets no limit, a Developer org's figure is shown but not enforced. */
static bool get_limits(struct api_request *request, struct api_response *response, GError **error)
{
    struct api_org *org = request->org;
    const struct {
        const char *name;
        int64_t limit, usual, used;
    } rows[] = {
        {"ConcurrentAsyncGetReportInstances", ORG_UNLIMITED, 200},
        {"ConcurrentSyncReportRuns", ORG_UNLIMITED, 20},
        {"DailyApiRequests", router_calls_allowed(org->router), 0, router_calls_used(org->router)},
        {"DailyAsyncApexExecutions", ORG_UNLIMITED, 250000},
        {"DailyBulkApiBatches", org->env.limits->daily_bulk_batches, 15000, bulk_batches_used(org->bulk)},
        {"DailyBulkApiRequests", ORG_UNLIMITED, 5000},
        {"DailyBulkV2QueryFileStorageMB", ORG_UNLIMITED, 976562},
        {"DailyBulkV2QueryJobs", org->env.limits->daily_bulk_query_jobs, 10000,
         bulk_query_jobs_used(org->bulk)},
        {"DailyDeliveredPlatformEvents", org->env.limits->daily_delivered_events, 10000,
         bus_deliveries(org->bus, EVENT_PLATFORM)},
        {"DailyDurableGenericStreamingApiEvents", org->env.limits->daily_generic_events, 10000,
         bus_deliveries(org->bus, EVENT_GENERIC)},
        {"DailyDurableStreamingApiEvents", org->env.limits->daily_push_topic_events, 10000,
         bus_deliveries(org->bus, EVENT_PUSH_TOPIC)},
        {"DailyGenericStreamingApiEvents", ORG_UNLIMITED, 10000},
        {"DailyStreamingApiEvents", ORG_UNLIMITED, 10000},
        {"DailyWorkflowEmails", ORG_UNLIMITED, 390},
        {"DataStorageMB", ORG_UNLIMITED, 5, storage_used_mb(org)},
        {"DurableStreamingApiConcurrentClients", org->env.limits->cometd_clients, 20,
         cometd_client_count(org->cometd)},
        {"FileStorageMB", ORG_UNLIMITED, 20, 0},
        {"HourlyAsyncReportRuns", ORG_UNLIMITED, 1200},
        {"HourlyDashboardRefreshes", ORG_UNLIMITED, 200},
        {"HourlyDashboardResults", ORG_UNLIMITED, 5000},
        {"HourlyDashboardStatuses", ORG_UNLIMITED, 999999999},
        {"HourlyODataCallout", ORG_UNLIMITED, 10000},
        {"HourlyPublishedPlatformEvents", org->env.limits->hourly_published_events, 50000,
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
static bool get_record_counts(struct api_request *request, struct api_response *response, GError **error)
{
    const struct api_org *org = request->org;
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

const struct route limits_routes[] = {
    {"GET", "$V/limits", POINT_REST_OTHER, get_limits},
    {"GET", "$V/limits/recordCount", POINT_REST_OTHER, get_record_counts},
    {0},
};
