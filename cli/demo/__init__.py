"""The site that `lacewing demo` serves, for the manual's guides to practise on."""
