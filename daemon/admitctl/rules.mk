# export/source.c embeds the templates with .incbin, which the compiler's dependency lists miss.
$(call objects,daemon/admitctl/export/source.c): $(wildcard daemon/admitctl/export/templates/*.in)

# ui/assets.c embeds the page likewise, and the plotting library from where Debian keeps it.
DYGRAPHS ?= /usr/share/javascript/dygraphs/dygraph.min.js
$(call objects,daemon/admitctl/ui/assets.c): $(wildcard daemon/admitctl/ui/page/*) $(DYGRAPHS)
$(call objects,daemon/admitctl/ui/assets.c): ALL_CPPFLAGS += -DDYGRAPHS='"$(DYGRAPHS)"'
$(DYGRAPHS):
	$(error $@ is missing: install libjs-dygraphs, or name a copy of dygraphs 2 with DYGRAPHS=FILE)
