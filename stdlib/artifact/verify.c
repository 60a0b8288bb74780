/* Checks an artifact's structure once, so that its readers need no checks of their own. The
 * checksum only shows that a file is as it was written; this does not rely on it. */
#include "stdlib/artifact/layout.h"

#include "stdlib/artifact/ids.h"

static struct str section(struct str bytes, enum section which)
{
    const struct artifact_header *header = (const void *)bytes.ptr;
    return (struct str){bytes.ptr + header->sections[which].offset, header->sections[which].len};
}

static const void *array(struct str bytes, enum section which, size_t item_size, uint32_t *count)
{
    struct str items = section(bytes, which);
    *count = (uint32_t)(items.len / item_size);
    return items.ptr;
}

#define VIEW(vec, bytes, which)                                                                    \
    ((vec).items = array(bytes, which, sizeof *(vec).items, &(vec).count))

bool artifact_view_sections(struct artifact *artifact, struct str bytes)
{
    artifact->header = (const void *)bytes.ptr;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        struct extent extent = artifact->header->sections[i];
        if (extent.offset % SECTION_ALIGNMENT || (uint64_t)extent.offset + extent.len > bytes.len)
            return false;
    }
    artifact->text = section(bytes, SECTION_TEXT);
    VIEW(artifact->agents, bytes, SECTION_AGENTS);
    VIEW(artifact->rows, bytes, SECTION_ROWS);
    VIEW(artifact->probes, bytes, SECTION_PROBES);
    VIEW(artifact->links, bytes, SECTION_LINKS);
    struct index *index = &artifact->index;
    index->slots = array(bytes, SECTION_SLOTS, sizeof *index->slots, &index->slot_count);
    index->entries = section(bytes, SECTION_ENTRIES);
    index->seed = artifact->header->index_seed;
    return true;
}

static bool text_is_sound(const struct artifact *artifact, struct extent extent, size_t max_len)
{
    uint64_t end = (uint64_t)extent.offset + extent.len;
    return extent.len <= max_len && end < artifact->text.len && artifact->text.ptr[end] == '\0';
}

static bool decodes(const struct artifact *artifact, struct extent extent,
                    const struct record *record, void *value)
{
    AUTO(arena_release) struct arena scratch = {0};
    return text_is_sound(artifact, extent, SIZE_MAX) &&
           record_decode(artifact_text(artifact, extent), record, &scratch, value);
}

/* The engine makes folder names of ids, so none may hold anything but a slug's characters. */
static bool agent_is_sound(const struct artifact *artifact, const struct stored_agent *agent)
{
    struct manifest manifest;
    return text_is_sound(artifact, agent->id, ID_SLUG_MAX) &&
           id_is_slug(artifact_text(artifact, agent->id)) &&
           decodes(artifact, agent->manifest, &manifest_record, &manifest) &&
           manifest.models.count && str_eq(manifest.id, artifact_text(artifact, agent->id));
}

static bool row_is_sound(const struct artifact *artifact, const struct stored_row *row)
{
    struct match match;
    return (row->agent < artifact->agents.count || row->agent == NO_AGENT) &&
           row->tier <= TIER_DEFAULT && row->dm_scope <= DM_SCOPE_ACCOUNT_CHANNEL_PEER &&
           row->group_scope <= GROUP_SCOPE_GROUP &&
           text_is_sound(artifact, row->binding, SIZE_MAX) &&
           decodes(artifact, row->match, &match_record, &match);
}

static bool probes_are_sound(const struct artifact *artifact)
{
    uint32_t run = 0;
    VEC_EACH (probe, &artifact->probes) {
        run = probe->first_row == NO_ROW ? 0 : run + 1;
        if (run > SHAPE_COUNT)
            return false;
    }
    return run == 0;
}

static bool table_is_sound(const struct artifact *artifact)
{
    VEC_EACH (row, &artifact->rows) {
        if (!row_is_sound(artifact, row))
            return false;
    }
    VEC_EACH (name, &artifact->links) {
        if (!text_is_sound(artifact, *name, CELL_FIELD_MAX))
            return false;
    }
    return row_is_sound(artifact, &artifact->header->fallback) && probes_are_sound(artifact);
}

bool artifact_verify(struct artifact *artifact, struct str bytes, struct error *error)
{
    if (!artifact_view_sections(artifact, bytes))
        return error_set(error, "a section lies outside the file");
    if (!record_decode(section(bytes, SECTION_SETTINGS), &settings_record, &artifact->arena,
                       &artifact->settings))
        return error_set(error, "its settings are malformed");
    if (!record_decode(section(bytes, SECTION_ACCESS), &access_record, &artifact->arena,
                       &artifact->access))
        return error_set(error, "its access rules are malformed");
    VEC_EACH (agent, &artifact->agents) {
        if (!agent_is_sound(artifact, agent))
            return error_set(error, "an agent's manifest is malformed");
    }
    if (!table_is_sound(artifact) || !index_verify(&artifact->index))
        return error_set(error, "its decision table is malformed");
    return true;
}
