/* The input is a reply of the org, read in each way that the sender reads one. What jansson takes, we take;
 * and what we take must come out as JSON and as well-formed XML. */
#include "sender/source/bayeux.h"
#include "sender/source/page.h"
#include "sender/xml.h"

#include <libxml/parser.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A page's message is one level deeper than the page. */
static bool nears_the_depth_limit(const GString *json)
{
    size_t brackets = 0;
    for (size_t i = 0; i < json->len; i++)
        brackets += json->str[i] == '[' || json->str[i] == '{';
    return brackets > SPAN_MAX_DEPTH;
}

static void check_message(const GString *json)
{
    g_assert(span_parse(json->str, json->len).size == json->len || nears_the_depth_limit(json));
    g_autoptr(GString) xml = g_string_new(NULL);
    xml_write(xml, "Event", (struct span){json->str, json->len}, json->len % 2);
    xmlDoc *document =
        xmlReadMemory(xml->str, (int)xml->len, NULL, "UTF-8", XML_PARSE_NONET | XML_PARSE_HUGE);
    g_assert(document);
    xmlFreeDoc(document);
}

static void read_as_page(const char *text, size_t size)
{
    static const char rest[] = "{\"done\":true,\"records\":[{\"Name\":\"last\"}]}";
    struct page page;
    g_autoptr(GString) json = g_string_new(NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    bool is_page = page_read(&page, text, size);
    while (is_page && children_missing(&page.children))
        is_page = !children_add(&page.children, rest, strlen(rest));
    while (is_page && page.has_records) {
        page_write(&page, json, 2, size % 2, rows);
        check_message(json);
    }
    page_clear(&page);
}

static void read_as_bayeux(const char *text, size_t size)
{
    struct bayeux_inbox inbox = {0};
    struct bayeux_reply reply;
    bayeux_read(&reply, text, size, "/meta/connect", &inbox);
    for (struct received_event event; bayeux_inbox_next(&inbox, &event);) {
        check_message(event.json);
        event_stamp_ms(&event);
        event_is_about(&event, (char *[]){"Account", NULL});
    }
    bayeux_reply_clear(&reply);
    bayeux_inbox_clear(&inbox);
}

static int deeper(int a, int b)
{
    return MAX(a, b);
}

static int depth_of(json_t *value)
{
    int deepest = 0;
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach (value, key, member)
        deepest = deeper(deepest, depth_of(member));
    json_array_foreach (value, index, member)
        deepest = deeper(deepest, depth_of(member));
    return deepest + 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(json_t) theirs = json_loadb(text->str, size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    if (theirs && strlen(text->str) == size && depth_of(theirs) <= SPAN_MAX_DEPTH)
        g_assert(span_parse(text->str, size).size > 0);
    read_as_page(text->str, size);
    read_as_bayeux(text->str, size);
    return 0;
}
