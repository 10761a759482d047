include "cyclic_include_other.pat"
