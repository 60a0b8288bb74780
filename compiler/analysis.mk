# The commands diff, test and graph.
occ_SOURCES += \
	compiler/commands/analysis.c \
	compiler/commands/analysis.h \
	compiler/commands/diff.c \
	compiler/commands/graph.c \
	compiler/commands/test.c \
	compiler/diff/agents.c \
	compiler/diff/claims.c \
	compiler/diff/claims.h \
	compiler/diff/diff.c \
	compiler/diff/diff.h \
	compiler/diff/format_json.c \
	compiler/diff/format_markdown.c \
	compiler/diff/format_text.c \
	compiler/diff/grants.c \
	compiler/diff/grants.h \
	compiler/diff/lists.c \
	compiler/diff/lists.h \
	compiler/diff/message.c \
	compiler/diff/message.h \
	compiler/diff/policies.c \
	compiler/diff/policies.h \
	compiler/diff/routes.c \
	compiler/diff/senders.c \
	compiler/diff/visit.c \
	compiler/diff/visit.h \
	compiler/expect/expect.h \
	compiler/expect/formats.c \
	compiler/expect/judge.c \
	compiler/expect/read.c \
	compiler/formats/github.c \
	compiler/formats/sarif.c \
	compiler/graph/dot.c \
	compiler/graph/graph.c \
	compiler/graph/graph.h \
	compiler/graph/html.c \
	compiler/graph/mermaid.c \
	compiler/graph/page.css \
	compiler/markup.c \
	compiler/markup.h

compiler/graph/html.$(OBJEXT): compiler/graph/page.css
