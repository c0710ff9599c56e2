#include "sender/receiver/tier.h"

#include "base/template.h"
#include "sender/receiver/interface_query.h"

#include <stdint.h>

#define INTEGRATE_MAX SKYVVA "Integrate_Max_Size__c"
#define BATCH_MAX SKYVVA "Integrate_Batch_Max_Size__c"
#define PACKAGE_SIZE SKYVVA "Package_Size__c"
#define PER_BATCH SKYVVA "Number_of_Records_Per_Batch__c"
#define GROUP_PER_BATCH SKYVVA "Interface_Group__r." PER_BATCH
#define PACKET SKYVVA "Integration__r." SKYVVA "Packet__c"
#define BULK_SIZE SKYVVA "Bulk_Package_Size__c"

enum {
    DEFAULT_INTEGRATE_MAX = 200,
    DEFAULT_BATCH_MAX = 5000,
    DEFAULT_BATCH_PART = 20,
    DEFAULT_BULK_PART = 2000, /* Assumption: no default is published. */
};

const char *const tier_names[] = {"normal", "batch", "bulk", "auto-switch", NULL};

const char tier_fields[] =
    INTEGRATE_MAX "," BATCH_MAX "," PACKAGE_SIZE "," PER_BATCH "," GROUP_PER_BATCH "," PACKET "," BULK_SIZE;

/* A field that is blank, or below `least`, is not set. */
static size_t setting(const json_t *interface, const char *path, double least, size_t fallback)
{
    const json_t *value = template_path(interface, path);
    if (!json_is_number(value) || json_number_value(value) < least)
        return fallback;
    return (size_t)MIN(json_number_value(value), INT32_MAX);
}

enum tier tier_choose(enum tier mode, const json_t *interface, size_t roots)
{
    if (mode != TIER_AUTO_SWITCH)
        return mode;
    if (roots <= setting(interface, INTEGRATE_MAX, 0, DEFAULT_INTEGRATE_MAX))
        return TIER_NORMAL;
    return roots <= setting(interface, BATCH_MAX, 0, DEFAULT_BATCH_MAX) ? TIER_BATCH : TIER_BULK;
}

size_t tier_part_size(enum tier tier, const json_t *interface)
{
    static const char *const batch_chain[] = {PACKAGE_SIZE, PER_BATCH, GROUP_PER_BATCH, PACKET};

    if (tier == TIER_NORMAL)
        return SIZE_MAX;
    if (tier == TIER_BULK)
        return setting(interface, BULK_SIZE, 1, DEFAULT_BULK_PART);
    for (size_t i = 0; i < G_N_ELEMENTS(batch_chain); i++) {
        size_t size = setting(interface, batch_chain[i], 1, 0);
        if (size > 0)
            return size;
    }
    return DEFAULT_BATCH_PART;
}
