"""All that the report computes, with a module for each of its sections.

Each module has `applies(subject)`, which tells whether the section bears on the data, and
`study(subject)`, which gives its results. report/overview/ has a file of the same name that puts
them into words and figures.
"""
