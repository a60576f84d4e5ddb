"""The experiments behind the lessons. Each runs the library's own code on the imaginary clinic's patients."""
