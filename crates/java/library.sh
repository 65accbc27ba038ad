#!/usr/bin/env bash
# Lists the members of the JDK types that the checker knows. Run it with a JDK on the path.
set -euo pipefail
cd "$(dirname "$0")"

list() {
  local package=$1
  shift
  echo "package $package;"
  javap -protected "${@/#/$package.}" | sed -E '
    /^Compiled from|static \{\}/d
    s/ throws .*;/;/
    s/\b([a-z]+\.)+([A-Z])/\2/g
    s/\b(native|synchronized|volatile|default) //
    /^  (public|protected) (<.*> )?[A-Za-z$]+\(/d
    s/^  (public )?(abstract )?//'
}

{
  list java.lang Object String CharSequence StringBuilder AbstractStringBuilder Appendable Readable \
    Comparable Iterable Cloneable AutoCloseable Runnable Enum Record Class Math Number Boolean \
    Character Byte Short Integer Long Float Double Throwable Error Exception RuntimeException \
    IllegalArgumentException IllegalStateException
  list java.lang.constant Constable ConstantDesc
  list java.lang.reflect Type
  list java.io Serializable Closeable Flushable IOException File InputStream OutputStream Reader \
    BufferedReader Writer
  list java.math BigInteger BigDecimal
  list java.nio.charset Charset
  list java.util Objects Arrays Optional Iterator Comparator Collection AbstractCollection List \
    AbstractList RandomAccess ArrayList Set AbstractSet HashSet Queue Deque Map 'Map$Entry' \
    AbstractMap HashMap
  list java.util.function Function Predicate Supplier Consumer
  list java.util.stream BaseStream Stream
} > src/library.txt
