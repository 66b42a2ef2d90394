millrace_pytests()
