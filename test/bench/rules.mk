# make bench [ROWS="wake modbus"] [BENCH_FLAGS="--load idle"]; see docs/performance.md.

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/bench/*_bench.c))

.PHONY: bench bench-programs

$(BUILD)/test/%_bench: $(BUILD)/obj/test/%_bench.o $(call objects,test/bench/series.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $(ADMITD_LIBS)

bench-programs: all $(BENCH_PROGRAMS)

bench: bench-programs
	@ADMITD_BUILD=$(abspath $(BUILD)) PYTHONPATH=test/system \
		$(PYTHON) -B test/bench/run.py $(ROWS) $(BENCH_FLAGS)
