/* `updated` and `deleted`: the IDs that changed in a span of whole minutes, its end left out. */
#include "base/instant.h"
#include "base/loop.h"
#include "sim/api/rest/resources.h"
#include "sim/db/database.h"

enum { MAX_IDS = 600000, MOST_DAYS_BACK = 30 };

struct replication_window {
    const struct object *object;
    int64_t start_ms, end_ms;
};

static int64_t whole_minute(int64_t ms)
{
    return ms / MINUTES(1) * MINUTES(1);
}

static bool read_bound(struct api_request *request, const char *name, int64_t *ms, GError **error)
{
    const char *text = api_param(request, name);
    if (!text)
        return sf_fail(error, SF_MISSING_ARGUMENT, "The '%s' parameter is required", name);
    return instant_parse(text, ms) ||
           sf_fail(error, SF_INVALID_REPLICATION_DATE,
                   "'%s' must be a date and time such as 2026-01-05T10:00:00Z", name);
}

static bool read_span(struct api_request *request, struct replication_window *span, GError **error)
{
    int64_t now_ms = loop_calendar_ms(request->org->env.loop);
    span->object = rest_need_object(request, request->args[0], error);
    if (!span->object || !read_bound(request, "start", &span->start_ms, error) ||
        !read_bound(request, "end", &span->end_ms, error))
        return false;
    if (span->start_ms >= span->end_ms)
        return sf_refuse(error, SF_INVALID_REPLICATION_DATE);
    if (span->start_ms < whole_minute(now_ms - DAYS(MOST_DAYS_BACK)))
        return sf_fail(error, SF_INVALID_REPLICATION_DATE, "startDate cannot be more than %d days ago",
                       MOST_DAYS_BACK);
    span->start_ms = whole_minute(span->start_ms);
    span->end_ms = whole_minute(span->end_ms);
    return true;
}

static void put_moment(GString *out, const char *key, int64_t ms)
{
    jw_key(out, key);
    value_write_json(out, FIELD_DATE_TIME, &(struct value){VALUE_INTEGER, .integer = ms});
}

static bool answer(struct api_request *request, GString *out, bool deleted, GError **error)
{
    struct api_org *org = request->org;
    struct replication_window span = {0};
    if (!read_span(request, &span, error))
        return false;
    /* A span may reach further back than the recycle bin. Only `earliestDateAvailable` then tells of the
     * loss. */
    int64_t earliest_ms = whole_minute(loop_calendar_ms(org->env.loop) - DAYS(RECYCLE_BIN_DAYS));
    if (deleted)
        span.start_ms = MAX(span.start_ms, earliest_ms);
    records_need_index(org->records, span.object, span.object->modstamp);
    g_autoptr(sqlite3_stmt) rows =
        database_prepare(org->env.db,
                         "SELECT Id, SystemModstamp FROM \"%w\" WHERE SystemModstamp >= %lld AND "
                         "SystemModstamp < %lld AND IsDeleted = %d",
                         span.object->name, (long long)span.start_ms, (long long)span.end_ms, deleted);

    jw_object(out);
    jw_put_array(out, deleted ? "deletedRecords" : "ids");
    for (int count = 0; database_step(rows); count++) {
        if (count == MAX_IDS)
            return sf_fail(error, SF_EXCEEDED_ID_LIMIT, "ID limit exceeded: more than %d records", MAX_IDS);
        if (!deleted) {
            jw_string(out, sqlite_text(rows, 0));
            continue;
        }
        jw_object(out);
        jw_put_string(out, "id", sqlite_text(rows, 0));
        put_moment(out, "deletedDate", sqlite3_column_int64(rows, 1));
        jw_object_end(out);
    }
    jw_array_end(out);
    if (deleted)
        put_moment(out, "earliestDateAvailable", earliest_ms);
    put_moment(out, "latestDateCovered", whole_minute(MIN(span.end_ms, records_settled_ms(org->records))));
    jw_object_end(out);
    return true;
}

bool rest_updated(struct api_request *request, struct api_response *response, GError **error)
{
    return answer(request, response->body, false, error);
}

bool rest_deleted(struct api_request *request, struct api_response *response, GError **error)
{
    return answer(request, response->body, true, error);
}
