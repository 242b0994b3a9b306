"""The application of check_django.py."""
