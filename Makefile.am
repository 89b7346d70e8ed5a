ACLOCAL_AMFLAGS = -I m4
AM_MAKEFLAGS = --no-print-directory

project_cppflags = -include config.h -I$(srcdir)/include -I$(srcdir)/src
AM_CPPFLAGS = -D_GNU_SOURCE $(project_cppflags) $(STARPU_CFLAGS) $(MPI_CFLAGS) $(HWLOC_CFLAGS) $(JANSSON_CFLAGS) \
    $(NETCDF_CFLAGS) $(PNG_CFLAGS) $(TIFF_CFLAGS) $(ZLIB_CFLAGS) $(EXPAT_CFLAGS) $(HDF5_CFLAGS) $(LZ4_CFLAGS) \
    $(LZMA_CFLAGS) $(STB_CFLAGS) $(CUNIT_CFLAGS)
AM_CFLAGS = -std=c11 -O2 -pthread -fno-math-errno -fno-semantic-interposition -Wall -Wextra $(WERROR)
AM_CXXFLAGS = -std=c++17 -O1 -Wall -Wextra $(WERROR) $(TOML_CFLAGS)
## Libtool does not pass run-time library paths on from libcore.la.
AM_LDFLAGS = $(filter -Wl%,$(STARPU_LIBS) $(MPI_LIBS) $(HIP_LIBS))

## Each folder's Makefile.inc appends to these lists.
## C files and headers of the library:
core_sources =
## CPU kernels, compiled once for each instruction set:
vector_sources =
## GPU kernels:
hip_sources =
bin_PROGRAMS =
noinst_PROGRAMS =
## Tests in C and in shell, and the programs that only other tests start:
test_programs = tests/test_harness
test_scripts =
test_helpers =
check_PROGRAMS = $(test_programs) $(test_helpers)
TESTS = $(test_programs) $(test_scripts)
EXTRA_DIST = $(hip_sources) .ci .clang-format .clang-tidy .ruff.toml LICENSE docs m4/starcell.map tests/summarize \
    tests/check-installed $(test_scripts) tools/shell \
    tools/bench-mugrid tools/bench-races tools/build-starpu tools/quickstart tools/trace-summary
## Named one by one, since Python and its tools leave files of their own there.
EXTRA_DIST += tools/python/pyproject.toml tools/python/tests/test_processes.py tools/python/tests/test_starcell.py \
    tools/python/tests/test_many.py \
    $(addprefix tools/python/src/starcell/,__init__.py _commands.py _library.py _options.py _problem.py py.typed)
EXTRA_DIST += tests/data tests/fuzz tests/host_fields.h
CLEANFILES =

include codelets/bloch/Makefile.inc
include codelets/design/Makefile.inc
include codelets/geometry/Makefile.inc
include codelets/hessian_accumulate/Makefile.inc
include codelets/multigrid/Makefile.inc
include codelets/operator/Makefile.inc
include codelets/sensitivity/Makefile.inc
include codelets/simd/Makefile.inc
include codelets/simp_derivative/Makefile.inc
include codelets/split/Makefile.inc
include codelets/strength/Makefile.inc
include codelets/vector/Makefile.inc
include src/api/Makefile.inc
include src/base/Makefile.inc
include src/commands/Makefile.inc
include src/design/Makefile.inc
include src/geometry/Makefile.inc
include src/io/Makefile.inc
include src/objective/Makefile.inc
include src/optimize/Makefile.inc
include src/physics/Makefile.inc
include src/runtime/Makefile.inc
include src/settings/Makefile.inc
include src/solver/Makefile.inc
include tools/Makefile.inc
include examples/Makefile.inc
include tests/api/Makefile.inc
include tests/base/Makefile.inc
include tests/codelets/Makefile.inc
include tests/commands/Makefile.inc
include tests/design/Makefile.inc
include tests/geometry/Makefile.inc
include tests/io/Makefile.inc
include tests/objective/Makefile.inc
include tests/optimize/Makefile.inc
include tests/physics/Makefile.inc
include tests/program/Makefile.inc
include tests/released/Makefile.inc
include tests/runtime/Makefile.inc
include tests/settings/Makefile.inc
include tests/solver/Makefile.inc

## The library. The program and the tests link libcore.la, which hides nothing.

noinst_LTLIBRARIES = libcore.la libtoml.la $(vector_libraries)
libcore_la_SOURCES = $(core_sources)
libcore_la_LIBADD = libtoml.la $(vector_libraries) $(hip_objects) $(STARPU_LIBS) $(MPI_LIBS) $(HWLOC_LIBS) \
    $(JANSSON_LIBS) $(NETCDF_LIBS) $(PNG_LIBS) $(TIFF_LIBS) $(ZLIB_LIBS) $(EXPAT_LIBS) $(HDF5_LIBS) $(LZ4_LIBS) \
    $(LZMA_LIBS) $(STB_LIBS) $(TEEM_LIBS) $(HIP_LIBS) -lstdc++ -lm
libcore_la_DEPENDENCIES = libtoml.la $(vector_libraries) $(hip_objects)
## Apart, because libtool would not pass -lstdc++ and -lm on from a library that holds C++.
libtoml_la_SOURCES = src/settings/toml.cpp src/settings/toml.h

lib_LTLIBRARIES = libstarcell.la
libstarcell_la_SOURCES =
libstarcell_la_LIBADD = libcore.la
libstarcell_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 -Wl,--version-script=$(srcdir)/m4/starcell.map
EXTRA_libstarcell_la_DEPENDENCIES = m4/starcell.map
include_HEADERS = include/starcell.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = starcell.pc

## The manual page and the completion, both of which follow `starcell --help`

nodist_man1_MANS = starcell.1
CLEANFILES += starcell.1
starcell.1: starcell$(EXEEXT) tools/shell/manual.awk
	$(AM_V_GEN)help=$$(./starcell --help) && printf '%s\n' "$$help" | \
	    $(AWK) -v version=$(VERSION) -v docdir='$(docdir)' -f $(srcdir)/tools/shell/manual.awk >$@.part && mv $@.part $@

## Laid out as in the source tree, so that the manual's links hold.
nobase_dist_doc_DATA = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,README.md docs/*.* docs/*/*.*)))

completiondir = $(datadir)/bash-completion/completions
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/tools/shell/completion.sh '$(DESTDIR)$(completiondir)/starcell'
uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/starcell'

## CPU kernels

vector_cflags = $(AM_CFLAGS) -O3 -ffp-contract=fast
baseline_flags = -DSTARCELL_ISA=baseline -DSTARCELL_VECTOR_BYTES=16
vector_libraries = libbaseline.la
libbaseline_la_SOURCES = $(vector_sources)
libbaseline_la_CFLAGS = $(vector_cflags) $(baseline_flags)
if HAVE_X86_VECTORS
vector_libraries += libavx2.la libavx512.la
libavx2_la_SOURCES = $(vector_sources)
libavx2_la_CFLAGS = $(vector_cflags) -DSTARCELL_ISA=avx2 -DSTARCELL_VECTOR_BYTES=32 $(AVX2_CFLAGS)
libavx512_la_SOURCES = $(vector_sources)
libavx512_la_CFLAGS = $(vector_cflags) -DSTARCELL_ISA=avx512 -DSTARCELL_VECTOR_BYTES=64 $(AVX512_CFLAGS)
endif

## GPU kernels

if HAVE_HIP
hip_objects = $(hip_sources:=.lo)
endif
CLEANFILES += $(hip_objects) $(hip_objects:.lo=.d)

AM_V_HIPCC = $(AM_V_HIPCC_@AM_V@)
AM_V_HIPCC_ = $(AM_V_HIPCC_@AM_DEFAULT_V@)
AM_V_HIPCC_0 = @echo "  HIPCC   " $@;

hip_flags = -std=c++17 -O3 -I. -I$(srcdir) $(project_cppflags)

## sed names the dependencies' target, because AMD's hipcc takes the .lo in `-MT x.lo` for an archive to unpack.
%.hip.lo: %.hip
	@$(MKDIR_P) $(@D)
	$(AM_V_HIPCC)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(HIPCC) $(hip_flags) $(HIP_TARGET_FLAGS) \
	    $(HIP_WARNINGS) $(HIPFLAGS) -MMD -MP -MF $*.hip.d -c $< -o $@
	@sed -i '1s|^[^:]*:|$@:|' $*.hip.d

-include $(hip_objects:.lo=.d)

## Tests

check_LTLIBRARIES = libharness.la
libharness_la_SOURCES = tests/context.h tests/harness.c tests/harness.h tests/program/shell.c tests/program/shell.h
libharness_la_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIR='"$(abs_srcdir)"'
libharness_la_LIBADD = $(CUNIT_LIBS)
LDADD = libharness.la libcore.la

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
## Open MPI's variables let its launcher run as root and with more ranks than cores. Each test has a session folder of
## its own, since a launcher that ends removes the shared one under another that starts.
AM_TESTS_ENVIRONMENT = export STARCELL='$(abs_builddir)/starcell' srcdir='$(abs_srcdir)' \
    builddir='$(abs_builddir)' MPIEXEC='$(MPIEXEC)' PATH="$$PATH:$(STARPU_PREFIX)/bin" \
    STARPU_HOME='$(abs_builddir)/starpu-home' STARPU_WORKERS_NOBIND=1 STARPU_MPI_NOBIND=1 \
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
    PRTE_MCA_hwloc_default_binding_policy=none OMPI_MCA_orte_top_session_dir="$${TMPDIR:-/tmp}/starcell-mpi-$$$$";

## Automake counts programs; tests/summarize counts the cases in them, also after a failure.
check-TESTS: $(check_PROGRAMS)
	@rm -f $(TEST_SUITE_LOG) $(TEST_LOGS) $(TEST_LOGS:.log=.trs)
	@status=0; $(MAKE) $(AM_MAKEFLAGS) $(TEST_SUITE_LOG) || status=$$?; \
	    $(SHELL) $(srcdir)/tests/summarize $(TESTS) && exit $$status

installcheck-local:
	$(srcdir)/tests/check-installed '$(bindir)' '$(libdir)' '$(examplesdir)'

.PHONY: check-programs
check-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)

## For scripts: `make -s print-hip_sources` prints that variable.
print-%:
	@:$(info $(strip $($*)))

clean-local:
	rm -rf starpu-home $(addsuffix .libs,$(dir $(hip_objects)))
