# What is generated is also committed, so that a cross-build can install it without running anything.

.PHONY: docs

$(BUILD)/reference: $(call objects,daemon/reference/main.c) $(ARCHIVE)
	$(LINK) $(ADMITCTL_LIBS)

docs: all
	$(PYTHON) scripts/update-docs.py $(BUILD)
