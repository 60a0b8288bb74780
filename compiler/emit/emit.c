#include "compiler/emit/emit.h"

#include "compiler/emit/index_builder.h"
#include "compiler/lower/cells.h"
#include "stdlib/artifact/layout.h"

struct emitter {
    const struct program *program;
    bool is_bare;
    struct buf *out; /* the header, then the text: the largest section is written in place */
    struct buf sections[SECTION_COUNT];
    struct index_builder index;
    struct arena arena;
    struct map channels; /* by name */
    VEC(struct channel *) channel_order;
};

struct channel {
    struct str name;
    uint32_t scope;
    uint8_t has_shape[SHAPE_COUNT / 8];
    VEC(struct stored_probe) probes;
};

static void emitter_release(struct emitter *emitter)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        buf_release(&emitter->sections[i]);
    index_builder_release(&emitter->index);
    map_release(&emitter->channels);
    arena_release(&emitter->arena);
}

static bool is_too_large(const struct emitter *emitter)
{
    return emitter->out->len + emitter->index.pending.len > ARTIFACT_MAX_BYTES;
}

/* Ends the piece of text that began when the output had this length. */
static struct extent end_text(struct emitter *emitter, size_t start)
{
    struct extent extent = {(uint32_t)(start - sizeof(struct artifact_header)),
                            (uint32_t)(emitter->out->len - start)};
    buf_add_char(emitter->out, '\0');
    return extent;
}

static struct extent add_text(struct emitter *emitter, struct str text)
{
    size_t start = emitter->out->len;
    buf_add(emitter->out, text);
    return end_text(emitter, start);
}

static struct extent add_record(struct emitter *emitter, const struct record *record,
                                const void *value)
{
    size_t start = emitter->out->len;
    if (!emitter->is_bare)
        record_encode(emitter->out, record, value);
    return end_text(emitter, start);
}

static void add_agent(struct emitter *emitter, const struct agent *agent)
{
    struct stored_agent stored = {.id = add_text(emitter, agent->manifest.id)};
    stored.manifest = add_record(emitter, &manifest_record, &agent->manifest);
    buf_add(&emitter->sections[SECTION_AGENTS], BYTES_OF(stored));
    index_builder_add(&emitter->index, SCOPE_AGENTS, agent->manifest.id, agent->number);
}

static struct stored_row store_row(struct emitter *emitter, const struct binding *binding,
                                   enum tier tier, const struct ast *node)
{
    struct stored_row row = {
        .agent = binding->agent,
        .tier = (uint8_t)tier,
        .dm_scope = (uint8_t)binding->dm_scope,
        .group_scope = (uint8_t)binding->group_scope,
        .trusted = binding->trusted,
        .line = source_position(&emitter->program->config->sources, ast_span(node)).line,
    };
    row.binding = add_text(emitter, node ? ast_path(&emitter->arena, node) : STR(""));
    row.match = add_record(emitter, &match_record, &binding->match);
    return row;
}

static struct channel *channel_named(struct emitter *emitter, struct str name)
{
    struct channel *channel = map_get(&emitter->channels, name);
    if (!channel) {
        channel = ARENA_NEW(&emitter->arena, struct channel);
        channel->name = name;
        channel->scope = emitter->program->scope_count + emitter->channel_order.count;
        map_put(&emitter->channels, name, channel);
        *VEC_PUSH(&emitter->arena, &emitter->channel_order) = channel;
    }
    return channel;
}

/* Rows arrive in order of priority, so each cell keeps its winner and the probes come out sorted.
 */
static void add_row(struct emitter *emitter, const struct binding *binding, uint32_t number)
{
    struct stored_row row = store_row(emitter, binding, match_tier(&binding->match),
                                      emitter->is_bare ? NULL : binding->node);
    buf_add(&emitter->sections[SECTION_ROWS], BYTES_OF(row));

    struct channel *channel = channel_named(emitter, binding->match.channel);
    struct cells cells = {.match = &binding->match};
    while (!is_too_large(emitter) && cells_next(&cells)) {
        uint8_t bit = (uint8_t)(1U << cells.shape % 8);
        if (!(channel->has_shape[cells.shape / 8] & bit))
            *VEC_PUSH(&emitter->arena, &channel->probes) =
                (struct stored_probe){cells.shape, channel->scope, number};
        channel->has_shape[cells.shape / 8] |= bit;
        index_builder_add(&emitter->index, channel->scope, cells.key, number);
    }
}

static void add_probes(struct emitter *emitter, const struct channel *channel)
{
    static const struct stored_probe last = {.first_row = NO_ROW};
    struct buf *section = &emitter->sections[SECTION_PROBES];
    index_builder_add(&emitter->index, SCOPE_CHANNELS, channel->name,
                      (uint32_t)(section->len / sizeof last));
    VEC_EACH (probe, &channel->probes)
        buf_add(section, BYTES_OF(*probe));
    buf_add(section, BYTES_OF(last));
}

static void add_contents(struct emitter *emitter)
{
    const struct program *program = emitter->program;
    for (uint32_t i = 0; i < program->agents.count && !is_too_large(emitter); i++)
        add_agent(emitter, program->agents.items[i]);
    for (uint32_t i = 0; i < program->bindings.count; i++)
        add_row(emitter, &program->bindings.items[i], i);
    VEC_EACH (channel, &emitter->channel_order)
        add_probes(emitter, *channel);
    VEC_EACH (name, &program->link_names) {
        struct extent extent = add_text(emitter, *name);
        buf_add(&emitter->sections[SECTION_LINKS], BYTES_OF(extent));
    }
    VEC_EACH (item, &program->list_items)
        index_builder_add(&emitter->index, item->scope, item->key, item->value);
    if (emitter->is_bare)
        return;
    record_encode(&emitter->sections[SECTION_SETTINGS], &settings_record, &program->settings);
    record_encode(&emitter->sections[SECTION_ACCESS], &access_record, &program->access);
}

static void append_sections(struct emitter *emitter, struct artifact_header *header)
{
    struct buf *out = emitter->out;
    header->sections[SECTION_TEXT] =
        (struct extent){sizeof *header, (uint32_t)(out->len - sizeof *header)};
    for (size_t i = SECTION_TEXT + 1; i < SECTION_COUNT; i++) {
        while (out->len % SECTION_ALIGNMENT)
            buf_add_char(out, '\0');
        header->sections[i] =
            (struct extent){(uint32_t)out->len, (uint32_t)emitter->sections[i].len};
        buf_add(out, buf_str(&emitter->sections[i]));
        buf_release(&emitter->sections[i]);
    }
}

static bool emit(const struct program *program, bool is_bare, struct buf *out, struct error *error)
{
    AUTO(emitter_release)
    struct emitter emitter = {.program = program, .is_bare = is_bare, .out = out};
    struct artifact_header header = {.version = ARTIFACT_VERSION};
    buf_add(out, BYTES_OF(header));
    header.fallback = store_row(&emitter, &program->fallback, TIER_DEFAULT, NULL);
    add_contents(&emitter);
    if (!is_too_large(&emitter)) {
        header.index_seed = index_builder_finish(&emitter.index, &emitter.sections[SECTION_SLOTS],
                                                 &emitter.sections[SECTION_ENTRIES]);
        index_builder_release(&emitter.index);
        append_sections(&emitter, &header);
    }
    if (is_too_large(&emitter))
        return error_set(error, "the artifact would be larger than %zu MiB",
                         ARTIFACT_MAX_BYTES / MIB);

    memcpy(header.magic, ARTIFACT_MAGIC, sizeof header.magic);
    header.size = (uint32_t)out->len;
    header.fingerprint = artifact_fingerprint();
    memcpy(out->data, &header, sizeof header);
    header.checksum = artifact_compute_checksum(buf_str(out));
    memcpy(out->data, &header, sizeof header);
    return true;
}

bool emit_artifact(const struct program *program, struct buf *out, struct error *error)
{
    return emit(program, false, out, error);
}

bool emit_bare_view(const struct program *program, struct buf *out, struct artifact *view)
{
    struct error error;
    view->settings = program->settings;
    view->access = program->access;
    return emit(program, true, out, &error) && artifact_view_sections(view, buf_str(out));
}

void emit_secrets(const struct program *program, struct str artifact, struct buf *out)
{
    if (!program->settings.has_secrets_file)
        return;
    struct secrets_file file = program->secrets;
    file.artifact_checksum = artifact_compute_checksum(artifact);
    buf_add(out, STR(SECRETS_MAGIC));
    record_encode(out, &secrets_file_record, &file);
}
