include "cyclic_include.pat"
