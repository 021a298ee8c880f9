# export/source.c embeds the templates with .incbin, which the compiler's dependency lists miss.
$(call objects,daemon/admitctl/export/source.c): $(wildcard daemon/admitctl/export/templates/*.in)
