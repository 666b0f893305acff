"""Models of a yes-or-no result, such as whether a specimen cracked."""
