"""Turn lesson sources into notebooks, handouts, assignments, a class report and a site."""
