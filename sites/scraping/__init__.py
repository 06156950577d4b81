"""Running a site: fetching its pages at its own pace, and extracting their data."""
