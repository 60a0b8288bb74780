#include "engine/gateway/runtime/vault.h"

#include "engine/gateway/runtime/secret_program.h"
#include "stdlib/base/dotenv.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/unicode.h"

#include <json-c/json_pointer.h>
#include <stdlib.h>

#define SECRETS_FILE_MAX (256 * MIB)
#define REFERENCED_FILE_MAX MIB

struct entry {
    struct str value;
    struct str problem;
};

struct vault {
    struct arena arena;
    struct map entries;
    struct map variables;
    struct map literals;
};

struct str vault_variable(const struct vault *vault, struct str name)
{
    return str_from(map_get(&vault->variables, name));
}

static void load_environment(struct vault *vault, char *const *environment)
{
    for (; *environment; environment++) {
        struct str name;
        struct str value;
        if (str_cut(arena_copy(&vault->arena, str_from(*environment)), '=', &name, &value) &&
            value.len)
            map_put(&vault->variables, name, (void *)value.ptr);
    }
}

static bool load_secrets_file(struct vault *vault, const struct artifact *artifact,
                              const char *artifact_path, struct error *error)
{
    const char *path = arena_printf(&vault->arena, "%s" SECRETS_SUFFIX, artifact_path).ptr;
    AUTO(buf_release) struct buf content = {0};
    if (!file_read(path, SECRETS_FILE_MAX, &content, error))
        return error_wrap(error, "the artifact needs the secrets file that occ wrote beside it");
    struct str bytes = arena_copy(&vault->arena, buf_str(&content));
    struct secrets_file file;
    if (!str_consume(&bytes, STR(SECRETS_MAGIC)) ||
        !record_decode(bytes, &secrets_file_record, &vault->arena, &file) ||
        file.artifact_checksum != artifact_checksum(artifact))
        return error_set(error, "%s is damaged or belongs to another artifact; recompile", path);
    VEC_EACH (literal, &file.literals)
        map_put(&vault->literals, literal->name, literal);
    VEC_EACH (variable, &file.variables)
        map_put(&vault->variables, variable->name, (void *)variable->value.ptr);
    return true;
}

static bool from_variables(const struct vault *vault, const struct strs *names, struct buf *value,
                           struct error *error)
{
    VEC_EACH (name, names) {
        buf_add(value, vault_variable(vault, *name));
        if (value->len)
            return true;
    }
    return error_set(error, "the variable is not set");
}

static bool from_literal(const struct vault *vault, struct str name, struct buf *value,
                         struct error *error)
{
    const struct literal_secret *literal = map_get(&vault->literals, name);
    if (!literal)
        return error_set(error, "the secrets file lacks it");
    VEC_EACH (part, &literal->parts) {
        struct str text = part->is_variable ? vault_variable(vault, part->text) : part->text;
        if (part->is_variable && !text.len)
            return error_set(error, "%s is not set", part->text.ptr);
        buf_add(value, text);
    }
    return true;
}

static bool from_file(struct str path, struct str pointer, struct buf *value, struct error *error)
{
    if (str_is(pointer, "value"))
        return file_read(path.ptr, REFERENCED_FILE_MAX, value, error);
    AUTO(buf_release) struct buf content = {0};
    if (!file_read(path.ptr, REFERENCED_FILE_MAX, &content, error))
        return false;
    AUTO(json_release) struct json_object *document = json_parse(buf_str(&content), error);
    struct json_object *found = NULL;
    if (!document)
        return error_wrap(error, "%s", path.ptr);
    if (json_pointer_get(document, pointer.ptr, &found) != 0 || !json_str(found).len)
        return error_set(error, "%s has no text at %s", path.ptr, pointer.ptr);
    buf_add(value, json_str(found));
    return true;
}

static bool resolve(struct vault *vault, const struct secret_ref *ref, const struct roots *roots,
                    struct secret_programs *programs, struct buf *value, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str id = ref->ids.count ? ref->ids.items[0] : STR("");
    struct str path = roots_resolve(roots, &arena, ref->path);
    switch (ref->source) {
    case SECRET_ENV:
        return from_variables(vault, &ref->ids, value, error);
    case SECRET_LITERAL:
        return from_literal(vault, ref->name, value, error);
    case SECRET_FILE:
        return from_file(path, id, value, error);
    case SECRET_EXEC:
        return secret_program_ask(programs, ref, path, value, error);
    case SECRET_STORE:
        break;
    }
    return error_set(error, "the engine cannot read OpenClaw's secret store");
}

static void add_entry(struct vault *vault, const struct secret_ref *ref, const struct roots *roots,
                      struct secret_programs *programs)
{
    struct entry *entry = ARENA_NEW(&vault->arena, struct entry);
    AUTO(buf_release) struct buf value = {0};
    struct error error;
    if (!resolve(vault, ref, roots, programs, &value, &error))
        entry->problem = arena_copy(&vault->arena, str_from(error.message));
    else if (!unicode_trim(buf_str(&value)).len)
        entry->problem = STR("it is empty");
    else
        entry->value = arena_copy(&vault->arena, unicode_trim(buf_str(&value)));
    map_put(&vault->entries, ref->name, entry);
}

struct vault *vault_open(const struct artifact *artifact, const char *artifact_path,
                         const struct roots *roots, char *const *environment, struct error *error)
{
    struct vault *vault = NEW(struct vault);
    const struct settings *settings = artifact_settings(artifact);
    if ((settings->has_secrets_file && !load_secrets_file(vault, artifact, artifact_path, error)) ||
        !dotenv_load(roots_resolve(roots, &vault->arena, STR("./.env")).ptr, &vault->arena,
                     &vault->variables, error)) {
        vault_close(vault);
        return NULL;
    }
    load_environment(vault, environment);
    AUTO(secret_programs_release)
    struct secret_programs programs = {vault, .refs_end = settings->secrets.items +
                                                          settings->secrets.count};
    VEC_EACH (ref, &settings->secrets)
        add_entry(vault, ref, roots, &programs);
    return vault;
}

void vault_put(struct vault *vault, struct str name, struct str value)
{
    struct entry *entry = ARENA_NEW(&vault->arena, struct entry);
    entry->value = arena_copy(&vault->arena, value);
    map_put(&vault->entries, arena_copy(&vault->arena, name), entry);
}

struct vault *vault_excerpt(const struct vault *vault, const struct secret_ref *ref)
{
    struct vault *excerpt = NEW(struct vault);
    VEC_EACH (argument, &ref->args)
        vault_put(excerpt, *argument, vault_get(vault, *argument));
    VEC_EACH (variable, &ref->env)
        vault_put(excerpt, variable->secret, vault_get(vault, variable->secret));
    VEC_EACH (name, &ref->pass_env) {
        struct str value = arena_copy(&excerpt->arena, vault_variable(vault, *name));
        map_put(&excerpt->variables, arena_copy(&excerpt->arena, *name), (void *)value.ptr);
    }
    return excerpt;
}

void vault_resolve(struct vault *vault, const struct secret_ref *ref, const struct roots *roots)
{
    AUTO(secret_programs_release) struct secret_programs programs = {vault, .refs_end = ref + 1};
    add_entry(vault, ref, roots, &programs);
}

void vault_close(struct vault *vault)
{
    if (!vault)
        return;
    map_release(&vault->entries);
    map_release(&vault->variables);
    map_release(&vault->literals);
    arena_release(&vault->arena);
    free(vault);
}

struct str vault_get(const struct vault *vault, struct str name)
{
    const struct entry *entry = map_get(&vault->entries, name);
    return entry ? str_or(entry->value, STR("")) : STR("");
}

struct str vault_problem(const struct vault *vault, struct str name)
{
    const struct entry *entry = map_get(&vault->entries, name);
    return entry ? entry->problem : STR("");
}

struct str vault_url(const struct vault *vault, const struct guarded_url *url)
{
    return str_or(url->url, vault_get(vault, url->secret));
}
