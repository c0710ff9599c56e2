#include "conformance/import/draft.h"

json_t *draft_member(json_t *object, const char *key, json_t *empty)
{
    if (json_object_get(object, key))
        json_decref(empty);
    else
        json_object_set_new(object, key, empty);
    return json_object_get(object, key);
}

json_t *draft_section(json_t *object, const char *key)
{
    return draft_member(object, key, json_object());
}

bool draft_is_new(struct draft *draft, char *key)
{
    bool known = json_object_get(draft->seen, key);
    json_object_set_new(draft->seen, key, json_true());
    g_free(key);
    return !known;
}

void draft_add_channel(struct draft *draft, const char *key, json_t *settings, bool xml)
{
    if (xml)
        json_object_set_new(settings, "payloadFormat", json_string("xml"));
    json_object_update_missing(draft_section(draft->channels, key), settings);
    json_decref(settings);
}
