"""Opens pages in headless Chromium. As a package, it can import export_support from the folder above."""
