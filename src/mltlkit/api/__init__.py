"""What `import mltlkit` offers."""
