"""Fills the shop."""

from django.contrib.auth.models import Group, User
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.core.loading import get_model

GOODS = ["Windlass", "Mooring pin", "Deck boots", "Brass lamp", "Fender", "Boat hook", "Kettle"]

keeper = User.objects.create_superuser("keeper", "keeper@example.com", first_name="Robin")
keeper.groups.add(Group.objects.create(name="Lock keepers"))
Group.objects.create(name="Volunteers")
kind = get_model("catalogue", "ProductClass").objects.create(name="Chandlery")
kind.attributes.create(name="Material", code="material", type="text")
partner = get_model("partner", "Partner").objects.create(name="Wharf stores")
for number, name in enumerate(GOODS, 1):
    product = kind.products.create(
        title=name,
        upc=f"50100{number}",
        description=f"<p>This {name.lower()} is made beside the canal and lasts {number + 4} years"
        " in daily use.</p><ul><li>Rinse it after salt water.</li><li>Store it dry.</li></ul>",
    )
    product.attr.material = ["Steel", "Rubber", "Brass"][number % 3]
    product.save()
    product.categories.add(create_from_breadcrumbs(["Tools", "Cabin"][number % 2]))
    product.stockrecords.create(
        partner=partner, partner_sku=f"W{number}", price=7 * number, num_in_stock=number % 4 * 5
    )
    if number % 2:
        product.reviews.create(
            score=4, title="Does the job", body="It came through a wet winter.", user=keeper
        )
