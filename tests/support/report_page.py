"""The page of `check --html`, open in a browser."""

from pathlib import Path

import numpy as np
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from support.checking import mltlkit

# How many pixels of each column are painted, whatever their colour, once the next frames are drawn.
PAINTED_HEIGHTS = """
const [canvas, done] = arguments;
const frame = () => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
frame().then(frame).then(() => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const heights = Array(canvas.width).fill(0);
  for (let at = 0; at < data.length / 4; at++) heights[at % canvas.width] += data[4 * at + 3] > 0;
  done(heights);
});
"""


class Page:
    def __init__(self, driver, *arguments):
        assert mltlkit("check", *arguments, "--html", "page.html").exit_code in (0, 1)
        self.driver = driver
        driver.get(Path("page.html").resolve().as_uri())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def row(self, name, selector):
        section = self.driver.find_element(By.XPATH, f"//section[.//span[@class='name'][.='{name}']]")
        return section.find_element(By.CSS_SELECTOR, selector)

    def point(self, canvas, share):
        offset = round((share - 0.5) * canvas.size["width"])
        return ActionChains(self.driver, duration=0).move_to_element_with_offset(canvas, offset, 0)

    def heights(self, canvas):
        return np.array(self.driver.execute_async_script(PAINTED_HEIGHTS, canvas))

    def texts(self, selector):
        return [each.text for each in self.driver.find_elements(By.CSS_SELECTOR, selector)]

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
