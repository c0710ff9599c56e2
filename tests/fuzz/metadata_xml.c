/* The input is the metadata file of a field. What it gives must be a mapping. */
#include "sim/load/metadata_xml.h"
#include "base/journal.h"
#include "sim/load/sfdx_field.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Node) xml = metadata_xml_parse("fuzz.xml", (const char *)data, size, NULL);
    if (!xml)
        return 0;
    struct loop *loop = loop_new_virtual(0);
    struct journal *journal = journal_new(loop, 0);
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) value_sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(objects, "Account");
    g_autoptr(Node) field = sfdx_read_field(&(struct sfdx){journal, objects, value_sets}, "A__c.B__c", xml);
    g_assert(!field || node_is(field, NODE_MAP));
    journal_free(journal);
    loop_free(loop);
    return 0;
}
