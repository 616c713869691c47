"""The item pipelines. Each hands a page to one of the stages that it carries, and lets other items pass."""
