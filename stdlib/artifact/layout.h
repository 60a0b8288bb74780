/* The bytes of an artifact, and the checked view of them. For the code that writes or reads the
 * format; everything else goes through artifact.h. A change here needs a new ARTIFACT_VERSION. */
#ifndef OCL_ARTIFACT_LAYOUT_H
#define OCL_ARTIFACT_LAYOUT_H

#include "stdlib/artifact/access.h"
#include "stdlib/artifact/index.h"
#include "stdlib/artifact/table.h"

#define ARTIFACT_MAGIC "\x89OCLGW\r\n"

enum { ARTIFACT_VERSION = 1, SECTION_ALIGNMENT = 8 };

enum section {
    SECTION_TEXT,     /* what every other section's extents point into; each is followed by a NUL */
    SECTION_SETTINGS, /* a settings_record */
    SECTION_ACCESS,   /* an access_record */
    SECTION_AGENTS,   /* struct stored_agent[] */
    SECTION_ROWS,     /* struct stored_row[] */
    SECTION_PROBES,   /* struct stored_probe[] */
    SECTION_LINKS,    /* struct extent[]: the names of identity links, the strongest first */
    SECTION_SLOTS,    /* struct index_slot[] */
    SECTION_ENTRIES,  /* each struct index_entry, with its key */
    SECTION_COUNT,
};

struct extent {
    uint32_t offset;
    uint32_t len;
};

struct stored_agent {
    struct extent id;
    struct extent manifest;
};

struct stored_row {
    uint32_t agent;
    uint8_t tier;
    uint8_t dm_scope;
    uint8_t group_scope;
    uint8_t trusted;
    uint32_t line;
    struct extent binding;
    struct extent match;
};

/* A shape that a channel uses. A channel's probes are in order of first_row, and end with one whose
 * first_row is NO_ROW. */
struct stored_probe {
    uint32_t shape;
    uint32_t scope; /* of the channel's cells */
    uint32_t first_row;
};

struct artifact_header {
    char magic[8];
    uint32_t version;
    uint32_t size;
    uint64_t fingerprint; /* artifact_fingerprint() */
    uint64_t checksum;    /* XXH3 of all that follows it */
    uint64_t index_seed;
    struct extent sections[SECTION_COUNT];
    struct stored_row fallback; /* for a message that no row matches */
    uint32_t padding;
};

struct artifact {
    const struct artifact_header *header;
    struct str text;
    VEC(const struct stored_agent) agents;
    VEC(const struct stored_row) rows;
    VEC(const struct stored_probe) probes;
    VEC(const struct extent) links;
    struct index index;
    struct settings settings;
    struct access access;
    struct arena arena; /* the lists of those two */
    void *mapping;      /* if artifact_load() made it */
};

/* Changes with the fields of any record in an artifact or its secrets file. */
uint64_t artifact_fingerprint(void);

/* What the header of these bytes must hold as its checksum. */
uint64_t artifact_compute_checksum(struct str bytes);

static inline struct str artifact_text(const struct artifact *artifact, struct extent extent)
{
    return (struct str){artifact->text.ptr + extent.offset, extent.len};
}

/* For a record that artifact_open() has checked. */
void artifact_decode(struct str bytes, const struct record *record, struct arena *arena,
                     void *value);

/* Points the view at the sections of these bytes, and checks only that they lie inside. */
MUST_USE bool artifact_view_sections(struct artifact *artifact, struct str bytes);

/* Fills in the view of these bytes, which have a sound header, and checks all that it reaches. */
MUST_USE bool artifact_verify(struct artifact *artifact, struct str bytes, struct error *error);

#endif
