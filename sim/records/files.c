/* Attachments and Salesforce Files: the size of a blob, and the document and links that come with a new
 * version. */
#include "sim/records/store.h"

static void put_if_there(struct record *record, const char *name, const char *text)
{
    const struct field *field = object_field(record->object, name);
    if (field)
        record_parse(record, field, text, NULL);
}

bool files_measure(struct record *record, const struct field *blob, GError **error)
{
    const char *text = record->values[blob->index].text;
    if (text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/=\r\n")]) {
        sf_fail(error, SF_JSON_PARSER_ERROR, "Cannot deserialize instance of base64 from the value of %s",
                blob->name);
        sf_blame(error, blob->name);
        return false;
    }
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(text, &size);
    g_autofree char *length = g_strdup_printf("%" G_GSIZE_FORMAT, size);
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, size);
    put_if_there(record, "BodyLength", length);
    put_if_there(record, "ContentSize", length);
    put_if_there(record, "Checksum", checksum);
    return true;
}

bool files_is_version(const struct record *record, const struct record *before)
{
    return !before && record->object->flags & OBJECT_BUILT_IN &&
           strcmp(record->object->name, "ContentVersion") == 0;
}

/* NULL where the org file has replaced the object. */
static struct record *new_built_in(const struct records *records, const char *name)
{
    const struct object *object = meta_object(records->meta, name);
    return object && object->flags & OBJECT_BUILT_IN ? record_new(object) : NULL;
}

static bool link_to(struct records *records, const char *document, const char *entity, const char *share_type,
                    GError **error)
{
    g_autoptr(Record) link = entity ? new_built_in(records, "ContentDocumentLink") : NULL;
    if (!link)
        return true;
    record_put(link, "ContentDocumentId", document);
    record_put(link, "LinkedEntityId", entity);
    record_put(link, "ShareType", share_type);
    return save_derived(records, NULL, link, NULL, error);
}

bool files_add_version(struct records *records, struct record *version, GError **error)
{
    g_autoptr(Record) document = new_built_in(records, "ContentDocument");
    const char *known = record_text(version, "ContentDocumentId");
    struct record *stored = document && known ? table_load(records, known, NULL) : NULL;
    if (!document || (known && !stored))
        return true;
    char id[RECORD_ID_SIZE];
    record_put(document, "Title", record_text(version, "Title"));
    record_put(document, "Description", record_text(version, "Description"));
    record_put(document, "LatestPublishedVersionId", record_id(version));
    if (!save_derived(records, stored, document, id, error))
        return false;
    if (known)
        return true;
    record_put(version, "ContentDocumentId", id);
    table_update(table_of(records, version->object), version, NULL);
    const char *owner = record_text(version, "OwnerId"),
               *place = record_text(version, "FirstPublishLocationId");
    return link_to(records, id, owner, "I", error) &&
           (g_strcmp0(place, owner) == 0 || link_to(records, id, place, "V", error));
}
